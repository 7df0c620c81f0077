// A finding as a SARIF result.
#pragma once

#include "core/finding.h"
#include "sarif/line_hash.h"
#include "sarif/places.h"

typedef struct {
    Arena *arena;
    SarifPlaces places;
    LineHashes line_hashes;
    bool has_baseline;
    uint32_t short_of_steps, short_of_places; // The results so far that had no room for all.
} ResultWriter;

// A brief result has no call paths and no steps.
void sarif_add_result(ResultWriter *writer, json_object *results, const Finding *finding,
                      bool is_brief);
