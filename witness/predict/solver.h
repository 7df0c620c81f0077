// Asking Z3 for a reordering of a slice that leaves its targets next, after Said, Wang, Yang and
// Sakallah. docs/proving.md gives the encoding.
#pragma once

#include "base/text.h"
#include "witness/predict/slice.h"

typedef struct Solver Solver;

typedef enum {
    VERDICT_IMPOSSIBLE,
    VERDICT_FOUND,
    VERDICT_UNDECIDED, // The query was too large, or used up its budget.
} Verdict;

typedef struct {
    bool merges_sections; // Each whole critical section moves as one.
    bool merged_any;      // Set by the solver.
    Text *dump;           // Receives the query as SMT-LIB, unless it is NULL.
    IndexVec order;       // If found: the open nodes that run, in their order.
} Query;

// One solver serves one thread.
Solver *solver_create(Arena *arena);
void solver_destroy(Solver *solver);
Verdict solver_ask(Solver *solver, Arena *arena, const Slice *slice, Query *query);
