// The lock-order graph: an edge leads from each lock that a thread holds to each that it waits for.
//
// Invariant: an attempt that gives up, such as a trylock, waits for nothing and so ends no edge.
#pragma once

#include "analyzer/passes/overlap.h"

// A thread that waits for one lock while it may hold another.
typedef struct {
    Moment moment;
    const Hold *outer; // NULL where only the acquisition itself is of interest.
    Hold inner;        // May have no symbol, if a wait takes it anew for a caller.
} Nesting;

typedef Vec(Nesting) NestingVec;

typedef struct {
    uint32_t from, to;
    NestingVec nestings; // That differ in their thread, their phase or their other locks.
} LockEdge;

typedef struct {
    const char *name;
    const char *subject;  // As in Finding.
    const Target *target; // NULL for the field of objects that the analysis does not know.
    bool is_unique;
    Vec(LockEdge *) edges;
    NestingVec acquisitions; // One for each thread and phase.
} LockNode;

typedef struct {
    Vec(LockNode) nodes;
    uint32_t left_out; // Nestings beyond the bound of their edge, or of locks with many aliases.
    bool masks_signals;
    uint64_t *maskers; // A bit for each thread that does.
    Memo returned;     // The places of semaphores that a thread posts while it holds them,
    Memo signals;      // and of those that one posts otherwise.
} LockOrder;

LockOrder *lock_order_build(Arena *arena, const Contexts *contexts, const Visits *visits);
// Whether it is a mutex, or a semaphore that is only ever used as one.
bool lock_order_is_lock(const LockOrder *order, const Hold *hold);
void lock_order_dump(const LockOrder *order, FILE *out);
