// Compares loops that count, to tell a loop that joins all threads from one that leaves some out.
//
// Invariant: a loop is said to fall short only on evidence; of one that can't be read it is not.
#pragma once

#include "analyzer/passes/terms.h"

// Whether the counter starts at that value.
bool counter_starts_at(const Term *counter, int64_t value);
// Whether `loop` visibly has fewer turns than `other`. Either may be NULL.
bool loop_falls_short(const Outline *outline, const Loop *loop, const Outline *other_outline,
                      const Loop *other);
// Whether the counter stays between two constants in that block, from `first` to before `end`.
bool counter_bounds(const Outline *outline, const Term *counter, uint32_t block, int64_t *first,
                    int64_t *end);
