// What a log holds so that heddle can read it back whole: each result's `properties.details`, and
// the run's graphs. docs/sarif.md gives the format.
#pragma once

#include "core/report.h"
#include "sarif/places.h"

// A log without a number has format 0. Adding a member needs no new number.
enum {
    SARIF_FORMAT = 1
};

// These are stored, in the order of their enums.
extern const char *const sarif_actions[ACTION_RETRY + 1];
extern const char *const sarif_changes[CHANGE_REMOVED + 1];
extern const char *const sarif_notice_levels[NOTICE_SKIPPED + 1];

void sarif_fill_details(SarifPlaces *places, json_object *details, const Finding *finding);
void sarif_add_graphs(SarifPlaces *places, json_object *run, const GraphVec *graphs);
