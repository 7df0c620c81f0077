// How each variable is written in bits, and the order of those bits.
//
// Pointers come first, since they pick among the cells. Narrow variables follow one by one, and
// cells at one offset of different objects lie together, as copies relate them. Wide variables that
// meet in a move are interleaved bit by bit: apart, a mere `a == b` needs a node for each value.
#pragma once

#include "extract/pushdown/system.h"

typedef struct {
    uint32_t bits;
    bool is_table;   // The bits say which value of its domain it has, and are not that value.
    uint32_t *slots; // Each bit's place in the order, from the lowest bit.
} Coding;

// One for each variable.
Coding *order_variables(Arena *arena, const System *system, uint32_t *slot_count);
