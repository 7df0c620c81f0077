// C's operators on integers of at most 64 bits, each held as C would widen it to 64.
//
// Invariant: every operation has a result, whatever C leaves undefined.
#pragma once

#include "analyzer/ir/ir.h"

// Keeps the lowest bits, and widens them again.
static inline int64_t integer_wrap(int64_t value, unsigned bits, bool is_signed) {
    unsigned spare = 64 - bits;
    uint64_t raised = (uint64_t)value << spare;
    return is_signed ? (int64_t)raised >> spare : (int64_t)(raised >> spare);
}

// The outcome of a comparison. If none of the three holds, the operands are unordered.
bool comparison_holds(Operator operation, bool is_less, bool is_equal, bool is_greater);
// A binary operator, in 64 bits. A division by zero gives 0, and a long shift moves all bits out.
int64_t integer_operate(Operator operation, bool is_signed, int64_t left, int64_t right);
