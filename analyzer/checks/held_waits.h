// The rule `deadlock`, for a thread that waits while it holds a lock which its waker needs: it
// joins a thread that takes the lock, or awaits a condition that is only ever signalled under the
// lock.
//
// Invariant: the lock is unique, and is certainly held throughout the wait.
#pragma once

#include "analyzer/passes/overlap.h"
#include "core/report.h"

void check_held_waits(const Visits *visits, Overlap *overlap, const Contexts *contexts,
                      Report *report);
