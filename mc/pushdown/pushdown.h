// Weighted pushdown systems, and regular sets of their configurations.
//
// A rule `<p, a> -> <q, w>` rewrites the control state and the top of the stack. An automaton has a
// state for each control state, and accepts `<p, w>` if it can read `w` from `p` to its final
// state.
#pragma once

#include "base/map.h"

#define NO_SYMBOL UINT32_MAX

typedef struct {
    uint32_t control, symbol;
    uint32_t next_control, length, word[2]; // The top first.
    uint32_t meaning;                       // For the weights.
} PushdownRule;

typedef struct {
    uint32_t control_count, symbol_count;
    Vec(PushdownRule) rules;
    const uint32_t *ranks; // For each symbol, lower ones are worked on first. May be NULL.
    IndexVec *by_head;     // See pushdown_index.
} Pushdown;

// A set of the ways in which a path can be taken; 0 for none.
typedef int Weight;

typedef struct {
    uint32_t from, symbol, to;
    Weight weight;
} Transition;

// Its final state follows the control states. No transition leads to a control state at first.
typedef struct {
    uint32_t state_count;
    Vec(Transition) transitions;
} Automaton;

typedef enum {
    GIVEN,
    BY_STEP,       // A rule that pushes nothing more, on `first`.
    BY_ENTRY,      // A rule that does: the new top.
    BY_SUSPENSION, // And what lies beneath it.
    BY_RETURN,     // `first` has popped its frame, which lay on `second`. There is no rule.
    BY_CALL,       // In pre*: the rule pushes `first` on `second`.
} Derivation;

typedef struct {
    Derivation how;
    const PushdownRule *rule;
    Weight first, second;
} Extension;

// Each function returns a weight that the caller must release.
typedef struct {
    void *context;
    Weight (*combine)(void *context, Weight left, Weight right);
    Weight (*subtract)(void *context, Weight left, Weight right);
    Weight (*extend)(void *context, const Extension *extension);
    void (*release)(void *context, Weight weight);

    // The rest is for paths. An instance is a weight with just one way.
    Weight (*meet)(void *context, Weight left, Weight right);
    // What can lie beneath the instance on the stack.
    Weight (*beneath)(void *context, Weight instance);
    // Narrows `first` and `second` to instances that extend to some of `result`.
    void (*explain)(void *context, Extension *extension, Weight result);
} Weights;

// Weights that are only 0 or 1, for a plain pushdown system.
extern const Weights plain_weights;

// Call it once the rules are there.
void pushdown_index(Arena *arena, Pushdown *pushdown);

static inline const IndexVec *pushdown_rules_at(const Pushdown *pushdown, uint32_t control,
                                                uint32_t symbol) {
    return &pushdown->by_head[(size_t)control * pushdown->symbol_count + symbol];
}
