// The rows of `make bench` for `heddle verify`.
#pragma once

#include "base/arena.h"

// Works in the folder `scratch`.
void bench_verify(Arena *arena, const char *heddle, const char *scratch);
