// Where a context may end: before what another thread can notice, and in loops that have no such
// thing.
#pragma once

#include "extract/pushdown/system.h"

// Also tells private variables from shared ones, and ranks the points. `sees_holds` says whether a
// thread can see that a lock is held without waiting for it.
//
// The program's globals stay shared whoever uses them. If it `shares_wide_values`, so do the wide
// values that a thread keeps over a stop: one that goes with a stack would need a tuple for each of
// its values, once another thread has overwritten a copy of it.
void stops_place(System *system, bool sees_holds, bool shares_wide_values);
