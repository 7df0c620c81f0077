// The symbolic weights: each rule relates the values before it to those after, as a diagram.
//
// A transition from a control state holds the present globals and frame, and those with which its
// frame was entered. One from another state holds a waiting frame, and the entries of that frame
// and of the one above.
#pragma once

#include "mc/pushdown/encoding.h"
#include "mc/pushdown/pushdown.h"

typedef struct {
    uint32_t move;         // NOWHERE if the rule changes no value.
    const Expr *condition; // Besides the move's guard; may be NULL.
} Meaning;

// It starts as zero but for the first two, and lasts for one dd_run.
typedef struct {
    Encoding *encoding;
    Experience *experience; // Hears of each breach of a domain.
    Vec(Meaning) meanings;  // Of the rules.
    BDD starts;             // The values of COPY_START that a path may have begun with.
    bool *was_made;         // For each move.
    bool has_breaches;

    struct Relation *relations;
    IntMap conditions;
    Arena *scratch; // For the caller to destroy, if the work is abandoned.
} Relations;

Weights relations_open(Relations *relations);
// Where it holds; everywhere for NULL.
BDD relations_condition(Relations *relations, const Expr *condition);
// Where some move from the point can be made.
BDD relations_enabled(Relations *relations, uint32_t point);
// One way of a transition from a control state, with no start.
BDD relations_pick(Relations *relations, BDD weight);
