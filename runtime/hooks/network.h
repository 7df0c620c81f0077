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
