// Guards: the locks held at an access, each with how it relates to what is accessed. Two accesses
// exclude each other only if they hold the same lock, not merely locks from the same place.
//
// Invariant: equal sets of guards are identical.
#pragma once

#include "analyzer/passes/holdings.h"

typedef enum {
    BOND_UNIQUE,    // The program has only one such lock.
    BOND_FOREIGN,   // The same, but it belongs to another object of the accessed type.
    BOND_STATIC,    // Found from a global by a fixed path.
    BOND_RELATED,   // Found from the accessed object, or by the same index.
    BOND_LOST,      // One of many, which a caller may have picked to suit this heap object.
    BOND_UNKNOWN,   // One of many.
    BOND_MISMATCHED // One of many, and belongs to another object of the accessed type.
} Bond;

typedef struct {
    Hold hold;
    Bond bond;
} Guard;

typedef struct {
    uint32_t index; // Numbers the distinct sets from 0.
    uint32_t count;
    Guard items[];
} Guards;

typedef struct {
    Arena *arena;
    const Contexts *contexts;
    const bool *escapes; // By object.
    Memo known;
} GuardTable;

typedef enum {
    EXCLUSION_NONE,
    EXCLUSION_LIKELY,
    EXCLUSION_CERTAIN,
} Exclusion;

const Guards *guards_at(GuardTable *table, const Holdings *held, Point access);
// Whether one picks its lock from an array by the index of the data, and the other by another.
bool guards_are_askew(const Guard *left, const Guard *right);
// `is_one_place` says that the accessed memory exists only once, so that one lock must guard it.
// The order of the two does not matter.
Exclusion guards_exclude(const Guards *left, const Guards *right, bool is_one_place);
