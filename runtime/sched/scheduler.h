// The scheduler: it passes the one turn from thread to thread.
//
// Every synchronisation operation has one shape. sync_begin is the point where another thread may
// run first. The operation then tries the real thing without blocking, and calls sync_block between
// tries. sync_end counts and records it.
#pragma once

#include "runtime/record/sites.h"

typedef enum {
    BLOCK_WOKEN, // Try again.
    BLOCK_TIMED_OUT,
    BLOCK_INTERRUPTED, // A signal handler ran.
} BlockEnd;

void sync_begin(Thread *self, Operation operation);
// `deadline` is on the virtual clock, or NEVER.
BlockEnd sync_block(Thread *self, uint64_t deadline);
void sync_end(Thread *self, uint64_t value);
// As sync_end, for an operation that had no effect.
void sync_fail(Thread *self);
// Lets all threads that are blocked on the object try again.
void scheduler_wake(uintptr_t object);

// The point before a plain access, where `run.attention_tick` or a new site asks for one.
void scheduler_access_point(Thread *self, Site *site, const Operation *access);
// The point before an EVENT_USE.
void scheduler_use_point(Thread *self, const Operation *use);
// Lets other threads run first, unless a plan says otherwise. Returns whether there were any.
bool scheduler_yield(Thread *self);
// Gives the turn away for good, from a thread that has ended or on behalf of one that is outside.
void scheduler_pass_on(Thread *from);

void scheduler_await_turn(Thread *self);
// Has a parked thread leave the kernel or, if it is the first, return to the snapshot.
void scheduler_dismiss(Thread *thread);
// Has a parked thread describe itself in the trace, and waits until it has.
void scheduler_ask_description(Thread *thread);
// Which access since its last synchronisation the running thread stands before, from 1.
uint64_t scheduler_ordinal(const Thread *self);
