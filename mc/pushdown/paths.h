// Witness paths, from the history of a saturation.
#pragma once

#include "mc/pushdown/saturation.h"

// A configuration, as the transitions that accept it, from the bottom up. Each weight is an
// instance. For path_back it may lack its lower ones, which are then chosen as they are needed.
typedef Vec(Transition) Stack;

typedef struct {
    const PushdownRule *rule;
    Weight before, after; // Instances; `after` only if the rule pushes nothing more.
} PathStep;

typedef Vec(PathStep) Path;

// After post*: appends the steps that led to the configuration, from the last to the first, and
// leaves in `stack` the one that they start from. The weights are never released.
void path_back(const Saturation *saturation, Arena *arena, Stack *stack, Path *path);
// After pre*: appends the steps from the configuration to one that was given.
void path_forth(const Saturation *saturation, Arena *arena, Stack *stack, Path *path);
// Whether the automaton accepts the word, whose top comes first, whatever the weights are.
bool stack_find(const Saturation *saturation, Arena *arena, uint32_t control, const IndexVec *word,
                Stack *stack);
