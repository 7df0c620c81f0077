// What changed in a report's graphs against an earlier run's.
//
// A marked graph holds the earlier one's removed nodes and edges besides its own. A graph with
// lanes tells of one run rather than of the program, and is not compared.
#pragma once

#include "core/report.h"

// Marks the graphs, and says in notices which of them changed.
void changes_mark(Report *report, const GraphVec *earlier);
// Takes the marks and the removed parts out again.
void changes_clear(Arena *arena, Graph *graph);
bool graph_has_changed(const Graph *graph);
// "Against the earlier run: 1 new edge, 2 removed nodes."
const char *changes_summary(Arena *arena, const Graph *graph);
// The label, which may be NULL, after a word for the change if there is one.
const char *change_label(Arena *arena, Change change, const char *label);
