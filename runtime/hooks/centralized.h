// Several programs in one executable. Each was linked by itself and keeps its own globals; here it
// gets its threads, its arguments and its end.
#pragma once

#include "runtime/run.h"

// Starts the other processes, and takes their words off the arguments.
void processes_start(int *count, char ***arguments);
// If there are several, ends the calling thread's process and does not return.
void processes_exit(int status, uintptr_t pc);
// At the end of a thread, which may be the last of its process.
void processes_leave(const Thread *self);
// After the end of the last thread. Those of ended processes are still there, asleep.
void processes_finish(void);
