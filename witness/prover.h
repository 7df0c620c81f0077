// From runs to findings: what a run did wrong, or could be reordered to do, is replayed and saved.
//
// Invariant: only this and attempt.h make a finding EVIDENCE_CONFIRMED with a new schedule.
#pragma once

#include "base/map.h"
#include "base/progress.h"
#include "core/access_index.h"
#include "core/report.h"
#include "witness/replay/names.h"
#include "witness/run/launch.h"

typedef struct {
    Report *report;     // Its candidates aim the search, and merge with what is found.
    Launcher *launcher; // NULL to predict only.
    const AccessIndex *accesses;
    const char *out_dir;
    unsigned workers;
    Progress *progress;
    bool dumps;
    StringVec queries; // With `dumps`, each as SMT-LIB.

    // The rest starts as zero.
    Tally misses;   // By subject: witnesses that did not replay.
    Tally refusals; // By lines: traces in which the solver found no witness.
    bool has_seen_threads;
    uint64_t undecided, unasked, unreplayed;
} Prover;

// These fail only if the program can't be run or a schedule can't be written.

// Takes the trace's own fault, if it has one, and every fault that it predicts.
bool prover_search(Prover *prover, const Trace *trace, Error *error);
// Runs the program, and takes the fault that it shows, if any.
bool prover_try(Prover *prover, const Launch *launch, Error *error);
// Takes the fault of a run that `launch` led to.
bool prover_take_fault(Prover *prover, const Launch *launch, const Trace *trace, Error *error);
bool prover_save_schedule(Prover *prover, const Launch *launch, Finding *finding, Error *error);

Namer prover_namer(const Prover *prover, Arena *arena, const Trace *trace);
// The trace's fault, unconfirmed.
Finding prover_describe(const Prover *prover, Arena *arena, const Trace *trace);
// Whether the cause of the trace's fault is confirmed already.
bool prover_has_confirmed(const Prover *prover, const Trace *trace);
// Says what was left undecided.
void prover_finish(Prover *prover);
