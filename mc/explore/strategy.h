// Strategies. One that samples gives each run its own orders; a systematic one walks a tree, and
// each of its runs follows from the last. What decides single turns is in runtime/explore/pickers.
#pragma once

#include "mc/explore/knowledge.h"
#include "mc/explore/tree.h"

// One run to be made.
typedef struct {
    const struct Strategy *strategy;
    Orders orders;
    const Focus *focus; // May be NULL.
} Trial;

typedef struct Strategy {
    const char *name;
    PickerKind picker;
    // Completes the orders, with numbers drawn from `random`. May be NULL.
    void (*prepare)(Knowledge *knowledge, uint64_t *random, Trial *trial);
    // Only of a systematic one. Takes in the run that the tree led to, and moves the tree on to the
    // next. Returns false once all have been made.
    bool (*go_on)(Tree *tree, const Journal *journal, Arena *scratch);
    bool uses_sleep_sets;
} Strategy;

enum {
    STRATEGY_RANDOM,
    STRATEGY_PCT,
    STRATEGY_POS,
    STRATEGY_SURW,
    STRATEGY_CHESS,
    STRATEGY_DPOR,
    STRATEGY_DIRECTED,
    STRATEGY_COUNT,
};

extern const Strategy strategies[STRATEGY_COUNT];

// NULL if there is none of that name.
const Strategy *strategy_named(const char *name);
// The portfolio's strategy for the run with that number, from 0.
const Strategy *strategy_in_portfolio(uint64_t run, bool is_systematic_open);
// The orders of a run. `bounds` has the most that the user allows of each kind of fault.
Trial strategy_prepare(const Strategy *strategy, Knowledge *knowledge, const Orders *bounds,
                       uint64_t seed);

bool chess_go_on(Tree *tree, const Journal *journal, Arena *scratch);
bool dpor_go_on(Tree *tree, const Journal *journal, Arena *scratch);
