// The URIs of the user's files: percent-encoded, and relative to the repository where they can be.
#pragma once

#include "core/report.h"

// The repository around the working directory, or else that directory.
const char *uri_root(Arena *arena);
const char *uri_root_of(Arena *arena, const Report *report);
// Relative to `root` if the file is below it, and otherwise a `file://` URI.
const char *uri_of_file(Arena *arena, const char *root, const char *file);
const char *uri_of_folder(Arena *arena, const char *folder);
// The path that a relative or `file:` URI stands for, or NULL if it stands for none.
const char *uri_to_path(Arena *arena, const char *uri);
