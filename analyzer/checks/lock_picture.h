// The lock-order graph as a picture that can be read.
//
// Invariant: an edge at fault is never left out in favour of one that is not, and the title counts
// whatever is left out.
#pragma once

#include "analyzer/checks/survey.h"

// Adds the graph "lock-order" to the report. `faulty` is a set of LockEdge addresses.
void lock_picture_add(Survey *survey, const Memo *faulty);
