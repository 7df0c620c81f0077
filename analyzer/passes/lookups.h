// Lookups: a pointer to one of many like objects that was found in a shared container and left
// there, so that any other thread may find the same one.
//
// Invariant: this is evidence that two accesses are of one object, and never that they are not.
#pragma once

#include "analyzer/passes/visits.h"

// The one object from which the address of the access is always found in that way, or NULL.
const Object *lookup_origin(Ownership *ownership, const Contexts *contexts, const Visit *visit,
                            const Event *access);
// Whether the access is in the loop that steps from one such object to the next.
bool lookup_is_scan(const Outline *outline, const Event *access);
// Whether the access stores a constant in a field that the function has tested, as one does who
// picks an object and marks it as taken.
bool lookup_marks(const Outline *outline, const Event *access);
