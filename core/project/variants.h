// Files that a compile database lists more than once, as for a release and a debug build.
//
// Invariant: the choice does not mix builds, whose structs may differ, even if a parallel build
// listed their entries in turn.
#pragma once

#include "core/project/project.h"

// Keeps one entry for each file, where the file first stood: that whose flags the most files have.
// Returns how many files had entries with other flags as well.
size_t variants_choose(Arena *arena, UnitVec *units);
