// Lent locks: a lock that a parent holds from before it starts a thread until it has joined it. The
// thread then runs under that lock, as far as any thread but the parent is concerned.
//
// Invariant: the lock is unique, and the parent never releases it while the borrower may run.
#pragma once

#include "analyzer/passes/overlap.h"

typedef struct LentLocks LentLocks;

LentLocks *lent_locks_find(Arena *arena, const Contexts *contexts, const Visits *visits,
                           Overlap *overlap);
// A bit for each loan that the thread runs under.
uint32_t lent_locks_borrowed(const LentLocks *loans, const Thread *thread);
bool lent_locks_cover(const LentLocks *loans, const Thread *lender, const Thread *borrower,
                      const Pointers *lock);
// A bit for each loan that can't be under way, since this thread has the lock by another right.
uint32_t lent_locks_excluded(const LentLocks *loans, const Thread *thread, const Holdings *held);
