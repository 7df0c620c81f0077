// One timed run of `heddle verify`.
#pragma once

#include "tests/bench/measure.h"
#include "tests/bench/subjects.h"

typedef struct {
    Cost cost;
    double states, bytes, hits, misses, tuples;
} Search;

// Runs in `tests`. Each search has a new folder, so nothing is cached.
Search verify_measure(const Bench *bench, const char *words, const char *flags);
// Says so under the name, if it has none.
bool search_has_verdict(const Search *search, const char *name);
