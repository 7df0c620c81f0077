// Reading heddle's SARIF back into reports.
//
// Invariant: a run that did not succeed, or that can't be read here, gives a NOTICE_SKIPPED.
#pragma once

#include "base/error.h"
#include "core/report.h"

typedef struct {
    const char *path;
    Vec(Report) runs;    // At least one.
    StringVec files;     // All that they name.
    const char *made_in; // The root that the first run had, or NULL.
} ReadLog;

// Relative URIs are taken to start at `root`, wherever the log was made.
bool sarif_read(Arena *arena, const char *path, const char *root, ReadLog *log, Error *error);
