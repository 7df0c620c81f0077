// Choosing among findings by rule, evidence, confidence and path.
#pragma once

#include "core/report.h"

// A zeroed filter keeps everything.
typedef struct {
    uint32_t rules, excluded_rules; // A bit for each Rule.
    Evidence evidence;              // The least that is kept.
    Confidence confidence;
    StringVec paths, excluded_paths; // Files, folders or glob patterns.
} ReportFilter;

// Drops the other findings, and counts them in `statistic`.
void report_filter(Report *report, const ReportFilter *filter, const char *statistic);
