// Building a project's sources into a program with heddle's runtime, at -O0.
#pragma once

#include "core/project/project.h"

// Returns the executable, which is below `out_dir`, or NULL. It is built again only if the sources,
// their headers, the flags or the runtime have changed.
const char *build_program(Arena *arena, const Project *project, const char *out_dir,
                          unsigned workers, Error *error);
