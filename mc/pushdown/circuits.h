// Expressions as circuits: a diagram for each bit of the value.
#pragma once

#include "mc/pushdown/encoding.h"

// Two's complement, from the lowest bit.
typedef struct {
    BDD of[64];
} Bits;

// It starts as zero but for the first two, and lasts no longer than the scope around it.
typedef struct {
    Arena *arena;
    Encoding *encoding;
    IntMap known;
    Vec(Bits *) results;
} Circuits;

const Bits *circuit_of(Circuits *circuits, const Expr *expr);
const Bits *circuit_of_variable(Circuits *circuits, uint32_t variable, Copy copy);
// Whether it is not 0.
BDD circuit_holds(Circuits *circuits, const Expr *expr);
BDD bits_equal(const Bits *left, const Bits *right);
BDD bits_less(const Bits *left, const Bits *right, bool is_signed);
BDD bits_within(const Bits *bits, Domain domain);
// The least or greatest value where the condition holds, which it must somewhere.
int64_t bits_extreme(const Bits *bits, BDD condition, bool is_greatest);
