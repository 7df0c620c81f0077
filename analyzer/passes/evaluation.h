// What the terms of one context are, given its arguments.
//
// Invariant: a value is never less precise than the flow-insensitive one, on which it falls back.
#pragma once

#include "analyzer/passes/contexts.h"

typedef struct {
    Arena *arena;
    const PointsTo *points_to;
    Memo selections, filtered;
    TargetVec scratch;
} Evaluator;

// Fills the context's live blocks and values.
void context_evaluate(Evaluator *evaluator, Context *context);
bool context_constant(const Context *context, const Term *term, int64_t *constant);
// The position of the only successor that the context's constants allow, or -1.
int context_forced_successor(const Context *context, uint32_t block);
// Those of the targets that a pointer to `pointee` can have.
const Pointers *evaluator_filter(Evaluator *evaluator, const Pointers *pointers,
                                 const Type *pointee);
