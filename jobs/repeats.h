// What several programs of one project say alike, as they do of the code that they share.
#pragma once

#include "core/report.h"

// How much a report held before a program was checked.
typedef struct {
    uint32_t findings, graphs, notices;
} ReportMark;

ReportMark repeats_mark(const Report *report);
// Of a finding from after the mark that repeats one from before it, keeps the more confident. A
// graph that repeats a name gets a number, and a note that has no place names `program`, which may
// be NULL.
void repeats_merge(Report *report, ReportMark mark, const char *program);
