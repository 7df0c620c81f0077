// Turns each touch of memory into a choice among the cells that its address may name.
#pragma once

#include "extract/pushdown/system.h"

// The domains must have been guessed. Marks the assignments that may breach them.
void resolve_memory(System *system);
