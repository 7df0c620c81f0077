// One trial: a fault in a run that starts with no cache, a clean run after it, and the verdict.
#pragma once

#include "tests/faults/run.h"
#include "tests/faults/subjects.h"

typedef struct {
    int signal;          // To send to heddle, or 0.
    const Subject *twin; // To start beside it, or NULL.
    double delay;        // Until either.
    const char *causes;  // Words, of which a run that the fault changed must print one.
} Blow;

// What a run without a fault does.
typedef struct {
    Plan plan;
    double seconds;
    const char *output;
} Census;

typedef struct {
    bool has_struck;
    bool is_absorbed;      // The run gave its normal result all the same.
    const char *complaint; // NULL if heddle survived.
    const char *text;      // What the run at fault printed.
} Verdict;

Census trial_census(Arena *arena, const Rig *rig, const Subject *subject);
// The injector does as the rig's plan says.
Verdict trial_run(Arena *arena, const Rig *rig, const Subject *subject, const Census *census,
                  const Blow *blow);
