// Sets of values: an interval, or a short list.
#pragma once

#include "extract/pushdown/expr.h"

enum {
    LONGEST_LIST = 1100
};

typedef struct {
    int64_t low, high;     // It is empty if `low` is the greater.
    const int64_t *values; // Sorted; NULL if it has all between those two.
    uint32_t count;        // Of `values`.
} Domain;

typedef Vec(int64_t) NumberVec;

#define NO_VALUES ((Domain){1, 0})
#define ALL_VALUES ((Domain){INT64_MIN, INT64_MAX})

static inline bool domain_is_empty(Domain domain) {
    return domain.low > domain.high;
}

// 0 if it has more than LONGEST_LIST values.
uint32_t domain_length(Domain domain);

static inline int64_t domain_at(Domain domain, uint32_t index) {
    return domain.values ? domain.values[index] : domain.low + index;
}

// Sorts the numbers, and keeps them.
Domain domain_of_list(NumberVec *numbers);
bool domain_has(Domain domain, int64_t value);
bool domain_includes(Domain domain, Domain part);
Domain domain_join(Arena *arena, Domain left, Domain right);
// How many bits all of its values take, with a sign.
unsigned domain_width(Domain domain);
// These two may give more values than can come out.
Domain domain_operate(Arena *arena, Format format, Operator operation, Domain left, Domain right);
Domain domain_cast(Arena *arena, Format format, Domain domain);
