// Proposing repairs. A proposal is only a guess, in the code's own style; jobs/trial.h checks it.
#pragma once

#include "analyzer/front/sketch.h"
#include "core/finding.h"
#include "core/patch.h"
#include "core/variable.h"

// Starts as `{arena, variables, findings, units}`.
typedef struct {
    Arena *arena;
    const VariableVec *variables;
    const FindingVec *findings; // All of the program.
    StringVec units;
    Vec(const Sketch *) sketches;
} Workshop;

// NULL if the file can't be read. Each is read once.
const Sketch *workshop_open(Workshop *workshop, const char *path);
// The smallest and safest first. There may be none.
PatchVec repairs_propose(Workshop *workshop, const Finding *finding);
