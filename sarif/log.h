// A SARIF log of a given extent. sarif.h chooses the extent.
#pragma once

#include "sarif/sarif.h"

typedef struct {
    uint32_t results;      // The first so many findings are listed,
    uint32_t full_results; // and so many of them with call paths and steps.
    bool has_graphs;
} LogExtent;

SarifLog sarif_write_log(Arena *arena, const Report *report, LogExtent extent);
