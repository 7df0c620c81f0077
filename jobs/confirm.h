// `heddle confirm`: check the sources, record runs, predict from them, and replay what is found.
#pragma once

#include "jobs/dynamic.h"

typedef struct {
    RunOptions run;
    unsigned runs; // The most to record.
    uint64_t seed;
} ConfirmOptions;

// Candidates that are left say why they were not proved.
bool job_confirm(const Target *target, const ConfirmOptions *options, Report *report, Error *error);
