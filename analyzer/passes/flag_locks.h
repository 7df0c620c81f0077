// Flag locks: a variable that one atomic function claims, as in `assume(m == 0); m = 1;`, and that
// another clears. SV-COMP's programs build their mutexes so.
//
// Invariant: a flag is a lock only if both kinds of function exist, and they access nothing else.
#pragma once

#include "analyzer/passes/terms.h"

// Turns the stores to such flags into acquisitions and releases.
void flag_locks_convert(const Outlines *outlines);
