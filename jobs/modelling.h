// From a target to what the model checker takes.
#pragma once

#include "jobs/networking.h"
#include "mc/spin/checker.h"

typedef struct {
    Program program; // Of all processes.
    Target target;   // With the user's models, but not the stand-ins for libc.
    CheckerOptions checker;
    AccessIndex accesses;
} Modelling;

// With the stand-ins for libc that it needs.
bool modelling_load(const Project *project, const VerifyOptions *options, Program *program,
                    Report *report, Error *error);
// Reads the program, and has the static analysis say which accesses may race.
bool modelling_prepare(const Networking *networking, const VerifyOptions *options,
                       Modelling *modelling, Report *report, Error *error);
