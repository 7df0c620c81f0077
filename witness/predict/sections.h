// The second stage of a model: its critical sections, and the locks held at each node.
#pragma once

#include "witness/predict/model.h"

// Fills in the sections and locksets. A try that failed is given the section that it ran into.
void sections_build(Arena *arena, Model *model);
// Once the sections are final.
void sections_list_users(Arena *arena, Model *model);
