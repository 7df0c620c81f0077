// Outlines: each function reduced to what concurrency depends on. Values are terms in static single
// assignment form, and instructions become events: accesses, calls, and operations on locks and
// threads. Calls of library functions are replaced by their effects.
//
// Invariant: no later pass looks at the IR's instructions, except for their locations and
// spellings. A term's operands come before it, except the inputs of a phi in a loop.
#pragma once

#include <stdio.h>

#include "analyzer/passes/flow_graph.h"
#include "analyzer/passes/symbols.h"
#include "analyzer/primitives.h"

typedef enum {
    TERM_CONSTANT, // `number`
    TERM_OPAQUE,   // Nothing is known of it. `number` may be 1 + the function that returned it.
    TERM_UNSET,    // The value of a variable that was never assigned.
    TERM_PARAMETER,
    // The address of the global, local or function with that `number`, or of a library's object.
    TERM_GLOBAL,
    TERM_LOCAL,
    TERM_FUNCTION,
    TERM_LIBRARY_OBJECT,
    TERM_ALLOCATION, // The address of new memory.
    TERM_HANDLE,     // A new thread.
    TERM_RESULT,     // Of a call.
    TERM_LOAD,       // What lies at `left`.
    TERM_PHI,        // One of `inputs`.
    TERM_FIELD,      // `left` plus `number` bytes.
    TERM_ELEMENT,    // `left` plus `right` times `number` bytes.
    TERM_OPERATION,  // `operation` of `left` and `right`.
} TermKind;

typedef struct Term Term;
typedef struct Event Event;
typedef Vec(Term *) TermVec;
typedef Vec(Event *) EventVec;

// A record as a value is the term of its address.
struct Term {
    TermKind kind;
    Operator operation;
    uint32_t index; // In Outline.terms.
    uint32_t block; // The last block that defines it or a part of it.
    uint32_t tests; // How often branches, or the function's callers, ask what it is.
    bool may_point; // Is a pointer, or an integer that could hold one.
    bool is_unsigned_comparison;
    bool uses_parameter;
    bool is_decisive;   // A branch or the function's result is computed from it.
    bool is_at_join;    // Is a phi whose inputs match the predecessors of its block.
    int64_t number;     // For a phi, by how much each turn of its loop raises it, or 0.
    int64_t error_code; // A value other than 0 that a branch looks for in it, or 0.
    Term *left, *right;
    TermVec inputs;
    const Field *field;    // That the address lies in; may be NULL.
    const Type *pointee;   // As its own type says; may be NULL.
    const Type *cast_to;   // What the first cast of it points to; may be NULL.
    const Symbol *symbol;  // Never NULL.
    const Event *producer; // Of an allocation, a handle, a result or a load; may be NULL.
    const LibraryObject *library_object;
};

typedef enum {
    EVENT_READ,
    EVENT_WRITE, // Of `value`, if that is known.
    EVENT_FREE,
    EVENT_COPY,     // Stores `value` without being an access of its own.
    EVENT_ALLOCATE, // Gives `result`.
    EVENT_CALL,     // Of `address`.
    EVENT_SPAWN,    // Starts `address`. `value` is the handle, and `place` is where it is stored.
    EVENT_JOIN,     // Waits for the handle `value`.
    EVENT_ACQUIRE,
    EVENT_RELEASE,
    EVENT_AWAIT,  // On a condition, whose mutex is `value`, on a semaphore or on a barrier.
    EVENT_NOTIFY, // On any of the same.
    EVENT_SET_UP, // Of a lock or a semaphore, with `value`.
    EVENT_USE,    // Of the descriptor or stream `address`, which is a load.
    EVENT_CLOSE,  // The same; or the end of an object of synchronisation.
    EVENT_ASSUME, // Goes on only if `value` is not zero.
    EVENT_END,    // Of the thread whose handle is `value`, or if that is NULL of its own.
} EventKind;

struct Event {
    EventKind kind;
    uint32_t index;  // In Outline.events.
    uint32_t number; // Among those of all outlines.
    uint32_t block;
    uint32_t size;       // Of an access, in bytes.
    uint32_t call_index; // In Outline.calls.
    bool is_atomic;
    bool is_signal_safe; // Accesses a `volatile sig_atomic_t`.
    bool spans_elements; // May go on past the array element at its address.
    bool is_guess;       // Assumed of a function whose body is not known.
    Term *address, *value, *place, *result;
    TermVec arguments;
    IndexVec seen_callees; // Functions that a run was seen to enter here, whatever `address` says.
    const LibraryFunction *library; // That causes it, or NULL.
    const Instruction *source;      // NULL if no instruction of the user's causes it.
    const char *spelling;           // The object as the user wrote it; may be NULL.
};

typedef struct {
    uint32_t first_event, end_event;
    TermVec phis;
    const Instruction *terminator; // NULL if the block is cut short or never reached.
    Term *operand;                 // What the terminator tests or returns, or NULL.
    bool returns;
} OutlineBlock;

typedef struct {
    const Function *function;
    uint32_t index; // In Program.functions.
    FlowGraph graph;
    OutlineBlock *blocks;
    TermVec terms, parameters;
    EventVec events; // In block order.
    EventVec calls;  // Those that are calls or spawns.
    // Those that act on a thread, a lock or the like, or a descriptor; and the reads that a loop
    // polls while it does nothing else.
    EventVec synchronisations;
    const bool *is_first_use;  // By block; see first_use.h.
    const Event *last_release; // The unlock with which it ends, if it takes no lock itself.
    const Event *event_loop;   // The call that runs one, or NULL.
    uint64_t roles;            // See outline_has_role.
    bool never_returns;
    bool has_fence;
    bool is_life_cycle;  // Sets up or destroys a lock in what a parameter points to.
    bool is_fatal;       // Does little but end the process.
    bool drops_pointers; // Copies a record with more pointers than are followed.
    bool counts_down;    // Decrements a field, as one does who drops a reference.
} Outline;

typedef struct {
    const Program *program;
    // By function. NULL if it has no body, unless it is in the library table and is called through
    // a pointer.
    Outline **items;
    uint32_t count;
    Symbols *symbols;
    uint32_t event_count;
    uint64_t roles; // A bit for the role of each library function that the program names.
} Outlines;

Outlines *outlines_build(Arena *arena, const Program *program, const Config *config);
void outlines_dump(const Outlines *outlines, FILE *out);

static inline bool outlines_have_role(const Outlines *outlines, LibraryRole role) {
    return outlines->roles >> role & 1;
}

// Whether the function itself has an event that a library function with that role causes.
static inline bool outline_has_role(const Outline *outline, LibraryRole role) {
    return outline->roles >> role & 1;
}

static inline bool outline_has_event(const Outline *outline, const Event *event) {
    return event->index < outline->events.count && outline->events.items[event->index] == event;
}

static inline bool event_is_access(const Event *event) {
    return event->kind <= EVENT_FREE;
}

static inline bool event_has_role(const Event *event, LibraryRole role) {
    return event->library && event->library->role == role;
}

static inline bool event_has_trait(const Event *event, LibraryTrait trait) {
    return event->library && (event->library->traits & trait);
}

// Its mutex is `value`.
static inline bool event_awaits_condition(const Event *event) {
    return event->kind == EVENT_AWAIT && event->value;
}

static inline const Loop *event_loop(const Outline *outline, const Event *event) {
    return outline->graph.blocks[event->block].loop;
}

// Whether every path to the second event passes the first.
static inline bool event_dominates(const Outline *outline, const Event *first,
                                   const Event *second) {
    return first->index < second->index &&
           flow_graph_dominates(&outline->graph, first->block, second->block);
}

// The outline of the function that a call or a spawn names directly, or NULL.
static inline const Outline *event_callee(const Outlines *outlines, const Event *event) {
    bool is_direct = (event->kind == EVENT_CALL || event->kind == EVENT_SPAWN) &&
                     event->address->kind == TERM_FUNCTION;
    return is_direct ? outlines->items[event->address->number] : NULL;
}
