// A report as a SARIF 2.1.0 log, in the form that GitHub code scanning reads.
//
// Invariant: whatever is left out for the sake of GitHub's limits is named in a notification.
#pragma once

#include "core/report.h"

typedef struct {
    const char *text;
    NoticeVec trims; // What the log lacks. It says so itself, too.
} SarifLog;

// The findings are sorted, strongest first. Unless `is_whole`, the weakest give way to the limits.
SarifLog sarif_render(Arena *arena, const Report *report, bool is_whole);
