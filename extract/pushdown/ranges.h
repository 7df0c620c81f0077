// Guessing each variable's domain. Copies are followed to the end, and arithmetic only a few times;
// what is left out is checked by the search.
#pragma once

#include "extract/pushdown/system.h"

// Also drops the moves that can't be made.
void ranges_guess(System *system, const Experience *experience);
