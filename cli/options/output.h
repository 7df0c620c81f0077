// What a command writes, in which form, and where.
#pragma once

#include "core/finding.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_SARIF,
} Format;

typedef struct {
    Format format;
    const char *path;   // From -o.
    const char *folder; // From --out-dir.
    const char *sarif, *graphs;
    bool all, infer_guards;
    bool has_fail_on;
    Evidence fail_on;
    const char *dump, *dump_smt;
} OutputOptions;
