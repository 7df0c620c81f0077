// From a fault that an explored run showed to a finding: it is shrunk, replayed in a new process,
// saved and diagnosed.
#pragma once

#include "mc/explore/shrink.h"
#include "witness/peers/cache.h"
#include "witness/prover.h"

typedef enum {
    PROOF_CONFIRMED, // Or it was known, or a comment hides it.
    PROOF_MISSED,    // A new process did not show it.
    PROOF_UNWANTED,  // This run does not count, though another with the same fault may.
} ProofEnd;

typedef struct {
    Crew *crew;
    Prover *prover;
    PeerCache *peers; // May be NULL.
    // A fault that needs an allocation to fail is then wanted only if it proves a candidate.
    bool is_for_candidates;
} Proving;

// Fails only if the program can't be run or a schedule can't be written.
bool faults_prove(const Proving *proving, const Sighting *sighting, ProofEnd *end, Error *error);
