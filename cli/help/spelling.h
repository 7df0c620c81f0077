// Guessing which word a mistyped one stands for.
#pragma once

#include "base/vec.h"

// The first word that `typed` begins, or else the nearest within a few slips; NULL if none is near.
const char *spelling_nearest(Arena *arena, const char *typed, const StringVec *words);
