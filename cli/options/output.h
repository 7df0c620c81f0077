// What a command writes, in which form, and where.
#pragma once

#include "jobs/baseline.h"
#include "jobs/report_filter.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_SARIF,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_TAP, // These two are only for `replay`.
    FORMAT_JUNIT,
} Format;

typedef struct {
    Format format;
    const char *path;   // From -o.
    const char *folder; // From --out-dir.
    const char *sarif, *graphs;
    bool all, infer_guards, no_trim;
    bool has_fail_on;
    Evidence fail_on;
    const char *dump, *dump_smt;
    ReportFilter filter;
    const char *watched_baseline; // The language server reads this itself, whenever it changes.
    const char *baseline_path, *earlier_graphs_path;
    // What those two hold, once command_prepare_outputs has read them.
    const Baseline *baseline;
    GraphVec earlier_graphs;
} OutputOptions;

// Whether graphs that take time to make would be shown.
bool output_shows_graphs(const OutputOptions *out);
