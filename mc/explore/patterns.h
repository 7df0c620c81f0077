// The patterns of access in a run, after Park, Vuduc and Harrold's Falcon: two conflicting accesses
// by two threads in a row, or one thread's access between two of another's.
#pragma once

#include "mc/explore/journal.h"

typedef struct {
    uint64_t key;            // Of its sites and kinds.
    const Entry *entries[3]; // In order. The last is NULL in a pair.
} Pattern;

typedef Vec(Pattern) PatternVec;

// The last instance of each among the entries before `end`.
PatternVec patterns_find(Arena *arena, const Journal *journal, uint32_t end);
