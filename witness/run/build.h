// Building SOURCES into a program.
#pragma once

#include "core/target.h"

// Builds at -O0 with the runtime, unless nothing has changed. Returns the executable, or NULL.
const char *build_program(Arena *arena, const Target *target, const char *out_dir, unsigned workers,
                          Error *error);
// The same without the runtime, for a peer.
const char *build_natively(Arena *arena, const Project *project, const char *out_dir,
                           unsigned workers, Error *error);
