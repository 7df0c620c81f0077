// The first stage of a model: its nodes, and the shared memory that they read and write.
#pragma once

#include "witness/predict/model.h"

// Fills in the nodes with their uses, the cells and the values.
void memory_build(Arena *arena, Model *model);
