// `heddle doctor`: puts each thing that heddle leans on to work, on a small program of its own.
//
// Invariant: a part is called healthy only if it did its work. Nothing uses the network, and
// nothing is left behind.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/vec.h"

typedef enum {
    HEALTH_GOOD,
    HEALTH_LACKING, // Only a side job or some speed is lost.
    HEALTH_BROKEN,  // `check`, `confirm` or `verify` can't do all its work.
    HEALTH_UNTRIED, // It leans on a part that is broken.
} Health;

typedef struct {
    const char *part;
    Health health;
    const char *detail;        // What was seen.
    const char *cost, *remedy; // If it is lacking or broken.
} Diagnosis;

typedef Vec(Diagnosis) DiagnosisVec;

// `compiler` may be NULL. Fails only if there is no folder to work in.
bool job_doctor(Arena *arena, const char *compiler, Progress *progress, DiagnosisVec *diagnoses,
                Error *error);
