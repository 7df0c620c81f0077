// Naming the atomicity or order violation behind a fault. The patterns of the failing run are
// ranked as Falcon does: by the failing runs that have one, over all failing runs plus the passing
// ones that have it.
#pragma once

#include "mc/explore/shrink.h"
#include "witness/prover.h"

// Makes further runs near the sighting. It leaves the finding alone if no pattern stands out.
void diagnose(Crew *crew, const Prover *prover, const Sighting *sighting, Finding *finding);
