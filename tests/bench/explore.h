// The tables of `make bench` for `heddle explore`. Each works in the folder `scratch`.
#pragma once

#include "base/arena.h"

void bench_explore_speed(Arena *arena, const char *heddle, const char *scratch);
// `corpora` holds the clone of SCTBench, and may be NULL.
void bench_strategies(Arena *arena, const char *heddle, const char *scratch, const char *corpora);
