// Path-sensitive summaries of a property, such as the locks held, after ESP: paths that agree on
// the property are merged, and those that differ keep what they know of tested values. So a lock
// taken under `if (locked)`, or by a wrapper that returns whether it succeeded, is followed
// exactly.
//
// Invariant: a state is an effect relative to the entry of its context, so each context is analysed
// once, whoever calls it. A recursive call is taken to have no effect.
#pragma once

#include "analyzer/passes/contexts.h"
#include "analyzer/passes/ranges.h"

// One way in which an event or a context can end. Equal states must be identical.
typedef struct {
    const void *state;
    Range result;
} Ending;

typedef struct {
    const void **before; // By event, merged over all paths; NULL for one that no path reaches.
    Vec(Ending) exits;
} Summary;

typedef struct {
    const void *no_effect;
    const Summary *items;   // By context. One that can have no effect has no `before`.
    uint32_t crowded_count; // Of the contexts that had too many paths to keep apart.
} Summaries;

typedef struct {
    const Context *context;
    const Event *event;
} Point;

typedef struct {
    void *self;
    const void *no_effect;
    bool (*matters)(void *self, Point point);
    // For an event that matters. Returns the number of endings, at most two.
    uint32_t (*step)(void *self, Point point, const void *state, Ending *endings);
    const void *(*call)(void *self, Point point, const void *state, const Context *callee,
                        const void *effect);
    // The state on the way to a block's successor, or NULL to take that way no further.
    const void *(*follow)(void *self, const Summaries *known, const Context *context,
                          uint32_t block, uint32_t successor, const void *state);
    const void *(*merge)(void *self, const void *left, const void *right);
    // Whether two different states can be merged at no loss.
    bool (*are_alike)(const void *left, const void *right);
} Property;

Summaries paths_summarise(Arena *arena, const Contexts *contexts, const Property *property);
enum {
    DEPARTURE_RETURNS = -1
};

// One path's way out of a block.
typedef struct {
    uint32_t block;
    int32_t target; // A block, or DEPARTURE_RETURNS.
    const void *state;
    Range result; // Of a return.
} Departure;

typedef Vec(Departure) DepartureVec;

// Walks one context again, and lists its paths unmerged. Some may be listed more than once.
DepartureVec paths_retrace(Arena *arena, const Property *property, const Summaries *known,
                           const Context *context);
// The effect of a context up to an event, or NULL if the event is never reached.
const void *summaries_before(const Summaries *summaries, Point point);
// The endings of a library call that succeeds with `state`, or fails and leaves `before`.
uint32_t endings_of_attempt(const Event *event, const void *before, const void *state,
                            bool can_fail, Ending *endings);
// If the other way out of the block runs one block and then rejoins this way: that block. Else 0.
uint32_t bypassed_block(const Outline *outline, uint32_t block, uint32_t successor);
