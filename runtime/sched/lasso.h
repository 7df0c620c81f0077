// Seeing that a run has come back to a state: every thread stands where it stood, and all that has
// been written since holds what it held. What a thread writes to its own stack is not compared.
#pragma once

#include "runtime/run.h"

// Returns whether the state is that of the last call, and remembers it for the next.
bool lasso_lap(void);
// Before each operation.
void lasso_note(const Thread *self);
