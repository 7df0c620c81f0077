// `heddle record`: one run of a program, kept as a trace.
#pragma once

#include "jobs/dynamic.h"

// The program has heddle's standard input, and prints to its standard error. However it ends, and
// even if heddle is interrupted, the trace is written; a notice says how it went.
bool job_record(const Target *target, const RunOptions *options, uint64_t seed, const char *path,
                Report *report, Error *error);
