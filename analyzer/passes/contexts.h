// The context-sensitive call graph. A context is an instance of a function with what its arguments
// point to and the constants that steer it, so `lock(&a)` and `lock(&b)` are different contexts,
// and a million call paths with the same arguments are one.
//
// Invariant: an instance has a bounded number of contexts. Past the bound, calls share one context
// that has the flow-insensitive values of its parameters.
#pragma once

#include "analyzer/passes/points_to.h"

typedef struct Context Context;
typedef Vec(Context *) ContextVec;

typedef struct {
    const Pointers *pointers;
    bool is_constant;
    int64_t constant;
} Argument;

struct Context {
    uint32_t index; // In Contexts.items.
    const Instance *instance;
    const Outline *outline;
    const Argument *arguments; // By parameter.
    const Pointers **values;   // By term.
    bool *is_live;             // By block: whether the constants let it run.
    ContextVec *callees;       // By the call index of a call or a spawn.
    bool repeats;              // May run more than once.
};

typedef struct {
    ContextVec items;       // Callees come before their callers, except in recursion.
    Context **of_entry;     // By entry.
    bool *object_repeats;   // By object: whether it stands for more than one.
    uint32_t widened_count; // Of the instances that reached their bound.
} Contexts;

Contexts *contexts_build(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                         const PointsTo *points_to, const EntryVec *entries);
void contexts_dump(const Contexts *contexts, FILE *out);
// Prints "move({shop.lock}, 20)".
void context_print(const Context *context, FILE *out);

static inline const Pointers *context_value(const Context *context, const Term *term) {
    return context->values[term->index];
}

// The contexts that an event enters; none unless it is a call or a spawn.
static inline ContextVec context_callees(const Context *context, const Event *event) {
    bool enters = event->kind == EVENT_CALL || event->kind == EVENT_SPAWN;
    return enters ? context->callees[event->call_index] : (ContextVec){0};
}

// Whether the target is one place in every run of the program.
static inline bool contexts_is_unique(const Contexts *contexts, const Target *target) {
    return target && target->displacement != ANY_ELEMENT &&
           !contexts->object_repeats[target->object->index];
}
