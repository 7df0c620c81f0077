// Known faults that have spread: a further line lacks the lock, or a line has lost it.
//
// Only static analysis lists all the lines of a fault, so only candidates are compared.
#pragma once

#include "sarif/baseline/kinship.h"

#define NO_NEW_PLACE UINT32_MAX

// For each finding, its first new place as finding_place counts them, or NO_NEW_PLACE.
const uint32_t *growth_find(Kinship *kinship);
