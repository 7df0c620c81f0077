// Whether a run can stand for the program. Silence about a run that did nothing proves nothing.
#pragma once

#include "core/report.h"
#include "witness/trace/recording.h"

// Says so if the run started no thread, served no client, or was cut short; and what it left out.
// Fails if a trace is damaged.
bool judge_recording(Report *report, const Recording *recording, bool expects_threads,
                     Error *error);
// Only what its principal trace shows.
void judge_trace(Report *report, const Trace *trace, bool expects_threads);
// Only the processes and accesses that it lacks.
void judge_losses(Report *report, const Recording *recording);
