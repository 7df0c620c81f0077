// `heddle record`: one run of a program, kept as a trace.
#pragma once

#include "jobs/dynamic.h"

typedef struct {
    RunOptions run;
    uint64_t seed;
    const char *path;
    // If the user has chosen a detector: hears of each cause that it flags, as the program runs.
    void (*tell_alarm)(const Finding *alarm);
} RecordOptions;

// The program has heddle's standard input, and prints to its standard error. However it ends, and
// even if heddle is interrupted, the trace is written; a notice says how it went.
bool job_record(const Target *target, const RecordOptions *options, Report *report, Error *error);
