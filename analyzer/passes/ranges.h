// What a path knows of an integer or a pointer: an interval, perhaps without zero.
//
// Invariant: bounds come only from the program's constants, so merging ranges reaches a fixed
// point.
#pragma once

#include "analyzer/passes/terms.h"

typedef struct {
    int64_t low, high;
    bool excludes_zero;
} Range;

#define RANGE_ANY ((Range){INT64_MIN, INT64_MAX, false})
#define RANGE_NONZERO ((Range){INT64_MIN, INT64_MAX, true})

static inline Range range_of(int64_t constant) {
    return (Range){constant, constant, constant != 0};
}

bool range_equal(Range left, Range right);
// The least range that holds both.
Range range_hull(Range left, Range right);
// Narrows the range to the values that pass the test. Fails if there are none.
bool range_assume(Range *range, Test test);
