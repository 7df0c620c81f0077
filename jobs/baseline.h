// Baselines: the findings of an earlier log, which are not reported again.
//
// Invariant: filtering never changes a Baseline, so one serves any number of reports and threads.
#pragma once

#include "base/error.h"
#include "core/report.h"
#include "core/source_text.h"

typedef struct Baseline Baseline;

// The log's files are taken to be in the repository around the working directory. The result lives
// as long as `arena`; NULL on failure.
const Baseline *baseline_load(Arena *arena, const char *path, Error *error);
// Drops the known findings, and counts the baseline's as STATISTIC_KNOWN or STATISTIC_GONE. Call it
// while the doubtful findings are still there. `sources` must give the text that was analysed.
void baseline_filter(const Baseline *baseline, Report *report, SourceText *sources);
