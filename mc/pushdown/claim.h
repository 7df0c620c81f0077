// The Büchi automaton for the runs that break a formula, as SPIN translates it.
#pragma once

#include "extract/pushdown/system.h"

typedef struct {
    uint32_t from, to;     // `to` is NOWHERE if no way of going on can save the formula.
    const char *condition; // Of `p0`, `p1` and so on.
} ClaimEdge;

// Its first state is the start.
typedef struct {
    Vec(bool) is_accepting;
    Vec(ClaimEdge) edges;
    Vec(const FormulaNode *) propositions;
} Claim;

bool claim_translate(Arena *arena, const Formula *formula, Claim *claim, Error *error);
const Expr *claim_condition(const Claim *claim, const ClaimEdge *edge, System *system);
