// From a model checker's counterexamples to findings: each is replayed on the real binary, and
// stays modelled if that does not show it.
#pragma once

#include "jobs/modelling.h"

// It starts as zero but for the first four, must not move, and must be closed.
typedef struct {
    const VerifyOptions *options;
    Report *report;
    const Networking *networking;
    const Modelling *modelling;
    FileContents peer_cache; // As it stood after the last search.

    Launcher launcher;
    Prover prover;
    bool is_launcher_open;
    const char *unbuilt; // Why there is no binary to replay on.
    Tally misses;        // By cause.
} Replayer;

// Sorts the faults, the shortest first.
bool replayer_take(Replayer *replayer, const Model *model, CounterexampleVec *faults, Error *error);
void replayer_close(Replayer *replayer);
