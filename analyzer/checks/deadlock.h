// The rule `deadlock`: threads that can wait for each other's locks in a cycle, a thread that takes
// a lock that it holds or that an ended thread kept, and a signal handler that takes a lock which
// it may have interrupted.
//
// Invariant: the threads of a cycle can all overlap, and no two of them hold a common gate lock.
#pragma once

#include "analyzer/checks/survey.h"

// Also adds the graph "lock-order", with the reported cycles marked.
void check_deadlocks(Survey *survey);
