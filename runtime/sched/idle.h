// Waiting for what no thread brings about: time, input, signals, and calls that have no hooks.
#pragma once

#include "runtime/run.h"

// Makes runnable each thread whose wait is over. Descriptors are polled only if `polls`.
void idle_refresh(bool polls);
// For when no thread can run: jumps in time, waits a little, or halts the program at a deadlock.
void idle_wait(void);
// Waits at most so long on the real clock, until an awaited descriptor is ready.
void idle_wait_really(uint64_t nanoseconds);
// Ends a blocked thread's timed wait ahead of its time.
void idle_end_wait(Thread *thread);
