// One analysis, in a process of its own.
//
// Invariant: the server outlives whatever happens in there, stale work can be ended at any moment,
// and all the memory of an analysis goes back to the system. The server must have only one thread.
#pragma once

#include <sys/types.h>

#include "base/text.h"
#include "jobs/inspect.h"
#include "vscode/server/outcome.h"

typedef struct {
    pid_t pid;
    int results; // Readable when worker_read has something to do.
    Text received;
} Worker;

// The worker runs in `folder`. What it sends is kept in `arena`.
bool worker_start(Worker *worker, Arena *arena, const char *folder, const InspectOptions *options,
                  Error *error);
// Returns whether there may be more.
bool worker_read(Worker *worker);
// Tells it to end, which it does once its own children and scratch files are gone.
void worker_cancel(const Worker *worker);
// Waits for it to end. If it sent no whole outcome, the outcome is a failure that says why.
Outcome worker_finish(Worker *worker);
