// The files that come with heddle, which it finds relative to its own executable.
#pragma once

#include "base/arena.h"

// The path of `name` in lib/heddle, which is beside the executable or one folder up.
const char *installed_file(Arena *arena, const char *name);
