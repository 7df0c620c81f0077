// Addresses, and the cells that lie at them.
//
// An address is a region's number, from 1, in its high half, and a signed offset in its low half.
#pragma once

#include "extract/pushdown/system.h"

static inline int64_t region_address(uint32_t region) {
    return (int64_t)(region + 1 + (1U << 16)) << 32;
}

// NOWHERE if the address is in none.
uint32_t region_around(const System *system, int64_t address);
// A pointer that leaves its object by more than one element is lost for good, on that side of it.
// So is one to no object, such as null, that is moved at all.
int64_t region_step(const System *system, int64_t address, int64_t count, int64_t stride);
// The counts that do not lose it.
Domain region_steps(const System *system, int64_t address, int64_t stride);

uint32_t variable_add(System *system, Variable variable);
// The cell of that scalar, which is made if it is new. NOWHERE if it is outside its region, or
// overlaps another.
uint32_t cell_at(System *system, int64_t address, Touch touch);
// What is wrong with the touch, as a MODEL_ or LIMIT_ number or 0, given its region's life.
const Expr *touch_flaw(System *system, int64_t address, Touch touch);
// The bits of the cell's value that a touch of a whole range covers: -1 for all of them.
int64_t cell_bits_within(const System *system, uint32_t cell, int64_t address, Touch touch);
// Whether the pointer is lost, so that its value says nothing of where it would be.
const Expr *pointer_is_lost(Exprs *exprs, const Expr *pointer);
