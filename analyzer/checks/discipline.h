// Infers which lock is meant to guard a cell, after RacerX.
//
// Invariant: a discipline is established only if the lock is held at most of the lines, and
// more often than chance explains: an exact binomial test against how often it is held anywhere.
#pragma once

#include "analyzer/passes/accesses.h"

// The lock that is held at most of the lines that access a cell.
typedef struct {
    const Hold *lock; // NULL if there is none.
    uint32_t guarded, total;
    bool is_established;
} Discipline;

typedef struct Disciplines Disciplines;

Disciplines *disciplines_create(Arena *arena, const Accesses *accesses);
Discipline discipline_infer(Disciplines *disciplines, const Cell *cell);
// Whether its accesses count for or against a discipline.
bool group_is_telling(const AccessGroup *group);
// `lock` may be NULL.
bool group_holds(const AccessGroup *group, const Hold *lock);
// Whether the lock is a field of the same record. It may be NULL.
bool lock_is_sibling(const Hold *lock, const Cell *cell);
// The chance of at least `successes` in so many trials.
double binomial_tail(uint32_t successes, uint32_t trials, double chance);
