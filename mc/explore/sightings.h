// Which of the faults that runs show are worth a replay, and the count of those that were not had.
#pragma once

#include "mc/explore/faults.h"

typedef struct {
    Proving proving;
    // The rest starts as zero.
    IntMap histories; // By lesson.
    Vec(struct History) all;
    Tally races; // By address.
    unsigned proofs;
    uint32_t unreplayed, untried;
    bool needs_shared_state; // The peers did not bear a fault out.
} Sightings;

// `*is_settled` says whether later runs that show the same can be passed over.
bool sightings_take(Sightings *sightings, const Sighting *sighting, bool *is_settled, Error *error);
