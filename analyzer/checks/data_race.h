// The rule `data-race`: two threads can access one location at once, and one of them writes.
//
// Invariant: a variable or a field has at most one finding, however many lines race on it.
#pragma once

#include "analyzer/passes/analysis.h"
#include "core/report.h"

void check_data_races(const Analysis *analysis, Report *report);
