// The accesses of a run that no synchronisation orders, by vector clocks.
//
// A pair here is only a reason to decide before its accesses. A race is seen when two threads stand
// at them at once.
#pragma once

#include "mc/explore/journal.h"

// Indexes of entries. At least one is of a plain access; the other may be on a lock in that memory.
typedef struct {
    uint32_t earlier, later;
} Unordered;

typedef Vec(Unordered) UnorderedVec;

// The first instance of each pair of sites.
UnorderedVec races_find(Arena *arena, const Journal *journal);
