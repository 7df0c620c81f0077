// Processes that outlive the program which started them, as a daemon does.
//
// Invariant: only descendants of a program that this process started are ended. No other thread may
// start a process between the two calls.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

// Has orphans come to this process. Returns the children that it has already.
IndexVec strays_expect(Arena *arena);
bool strays_are_running(const IndexVec *known);
// Ends every other child, and all of theirs. Returns how many there were.
unsigned strays_end(Arena *arena, const IndexVec *known);
