// `heddle replay`: run a program by a schedule, and report the fault that it shows.
#pragma once

#include "jobs/dynamic.h"

typedef struct {
    RunOptions run;
    bool is_strict; // A run that leaves the schedule has not done the job.
    bool debugs;    // gdb runs the program, and stops at the fault.
    bool is_quiet;  // The program's output is not shown.
} ReplayOptions;

// The program prints to heddle's standard error.
bool job_replay(const char *path, const ReplayOptions *options, Report *report, Error *error);
