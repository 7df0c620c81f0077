// Searching for a witness to one suspect: a reordering of the trace that ends at its lines.
//
// Invariant: a witness that has an order has passed witness_check.
#pragma once

#include "witness/predict/solver.h"

typedef struct {
    Goal goal;
    IndexVec order; // The nodes that run, in their order.
} Witness;

typedef enum {
    EFFORT_CLOSURE, // No query: the solver has refused these lines in other runs.
    EFFORT_PLAIN,
    EFFORT_AIMED, // Static analysis suspects it too, so it is worth more queries.
} Effort;

typedef struct {
    const Suspect *suspect;
    Effort effort;
    bool drops_order;                    // The witness will be neither shown nor replayed.
    bool dumps;                          // Keep the queries.
    uint32_t goals_closed, goals_solved; // A later search goes on from here.
    Verdict verdict;
    Witness witness;
    StringVec queries; // As SMT-LIB.
    uint32_t query_count, rejected_count;
} Prediction;

// May be called for different predictions on several threads at once.
void predict(Arena *arena, const Model *model, Prediction *prediction);
