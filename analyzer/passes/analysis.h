// Runs the passes in order, and names their dumps.
//
// Invariant: the result depends on its arguments alone, and lives as long as the arena.
#pragma once

#include "analyzer/passes/accesses.h"
#include "analyzer/passes/lock_order.h"
#include "core/feedback.h"
#include "core/report.h"

typedef struct {
    const Outlines *outlines;
    const Wrapper *wrappers;
    const PointsTo *points_to;
    const bool *escapes;
    const Contexts *contexts;
    Visits visits;
    Overlap *overlap;
    const Accesses *accesses;
    const LockOrder *lock_order;
} Analysis;

// `feedback` may be NULL.
const Analysis *analysis_run(Arena *arena, const Program *program, const Config *config,
                             const Feedback *feedback);
// The functions that lock and that the first analysis never enters, as a library; NULL if there
// are none. So a library's code is seen even where a small example's `main` comes with it.
const Analysis *analysis_of_the_rest(Arena *arena, const Analysis *first);
// Adds statistics, and a notice for each bound that was reached.
void analysis_report_limits(const Analysis *analysis, Report *report);
// The name of the dump with that number, or NULL past the last.
const char *analysis_dump_name(size_t number);
void analysis_dump(const Analysis *analysis, size_t number, FILE *out);
