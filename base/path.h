// File names. Results live as long as `arena`.
#pragma once

#include <stdbool.h>

#include "base/arena.h"

// `path` as it is if absolute, else below `directory`.
const char *path_join(Arena *arena, const char *directory, const char *path);
const char *path_directory(Arena *arena, const char *path);
const char *path_base_name(const char *path);
// The absolute name with symbolic links, `.` and `..` resolved, as far as the path exists.
const char *path_resolve(Arena *arena, const char *path);
// How to reach `path` from `directory`, with `..` if need be. Both are resolved paths.
const char *path_relative(Arena *arena, const char *directory, const char *path);
bool path_is_below(const char *directory, const char *path);
// The name to show a user: relative to the working directory if the file is below it.
const char *path_for_display(Arena *arena, const char *path);
// The folder for scratch files: $TMPDIR, or else /tmp.
const char *path_temporary(void);
// The executable that a shell would run for `name`, or NULL.
const char *path_find_program(Arena *arena, const char *name);
