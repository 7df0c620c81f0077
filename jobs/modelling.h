// From a target to what the model checker takes.
#pragma once

#include "jobs/verify.h"
#include "mc/spin/checker.h"

typedef struct {
    Program program;
    Project project; // With the user's models, but not the stand-ins for libc.
    CheckerOptions checker;
    AccessIndex accesses;
} Modelling;

// Reads the program, and has the static analysis say which accesses may race.
bool modelling_prepare(const Target *target, const VerifyOptions *options, Modelling *modelling,
                       Report *report, Error *error);
