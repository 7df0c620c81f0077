// A finding's interleaving and call paths as SARIF code flows.
//
// Viewers show only the first thread flow of the first code flow, so that one tells the whole
// story; the second code flow has one thread flow for each thread.
#pragma once

#include "core/finding.h"
#include "sarif/places.h"

// Returns whether every step had room.
bool sarif_add_code_flows(SarifPlaces *places, json_object *result, const Finding *finding);
void sarif_add_stacks(SarifPlaces *places, json_object *result, const Finding *finding);
