// The modelled network, in a replay. heddle renames the program's calls to those of network.c only
// in a build that is for one.
#pragma once

#include "runtime/net/net.h"
#include "runtime/run.h"

// For an explored run, before its snapshot.
void network_prepare(void);
// From the plan's STOP_NETWORK.
void network_start(const WireStep *step);
// NULL if there is none.
Net *network_get(void);
// Closes the process's descriptors.
void network_end_process(unsigned process);
// When all threads are blocked: ends the run if they only wait for new work, and else sets
// `is_idle` of those that do.
void network_excuse_idlers(void);

// centralized.c
// Starts the other processes, and takes their words off the arguments.
void processes_start(int *count, char ***arguments);
// If there are several, ends the calling thread's process and does not return.
void processes_exit(int status, uintptr_t pc);
// At the end of a thread, which may be the last of its process.
void processes_leave(const Thread *self);
// After the end of the last thread. Those of ended processes are still there, asleep.
void processes_finish(void);
