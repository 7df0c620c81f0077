// File names as URIs, and back. Results live as long as `arena`.
#pragma once

#include "base/arena.h"

// Leaves only letters, digits and `-._~/` as they are.
const char *percent_encode(Arena *arena, const char *path);
// A `%` that starts no escape, or that of a NUL, stands for itself.
const char *percent_decode(Arena *arena, const char *encoded);
// The `file:` URI of an absolute path.
const char *file_uri_of_path(Arena *arena, const char *path);
// NULL unless it is a `file:` URI of this machine.
const char *path_of_file_uri(Arena *arena, const char *uri);
