// Proposing repairs. A proposal is only a guess, in the code's own style; jobs/trial.h checks it.
#pragma once

#include "analyzer/front/sketch.h"
#include "core/finding.h"
#include "core/patch.h"
#include "core/variable.h"

// Starts with all but `sketches`.
typedef struct {
    Arena *arena;
    const VariableVec *variables;
    const FindingVec *findings; // All of the program.
    const FindingVec
        *candidates; // Those of static analysis alone, which has also seen what never ran.
    StringVec units;
    Vec(const Sketch *) sketches;
} Workshop;

// NULL if the file can't be read. Each is read once.
const Sketch *workshop_open(Workshop *workshop, const char *path);
// Reads the units, and the headers that lie beside them.
void workshop_open_all(Workshop *workshop);

// All findings go through the first before any goes through the second, because a race may be
// only a symptom of another fault, and a lock round it would then repair nothing.
typedef enum {
    ROUND_CAUSES,
    ROUND_GUARDS,
    ROUND_COUNT,
} Round;

// The smallest and safest first. There may be none.
PatchVec repairs_propose(Workshop *workshop, const Finding *finding, Round round);
