// From faults to findings: what a run did wrong is replayed and saved.
//
// Invariant: only this and attempt.h make a finding EVIDENCE_CONFIRMED with a new schedule.
#pragma once

#include "base/map.h"
#include "base/progress.h"
#include "core/access_index.h"
#include "core/report.h"
#include "witness/leads.h"
#include "witness/observations.h"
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
    DetectorKind detector;
    bool shows_alarms;  // What the detector flags stays a candidate, and nothing else is a suspect.
    bool predicts_harm; // Besides races and deadlocks.
    Observations observations;
    Symbols *symbols; // May be NULL.

    // The rest starts as zero.
    Tally misses;          // By subject: witnesses that did not replay.
    Tally refusals;        // By lines: traces in which the solver found no witness.
    Tally aimed_questions; // By subject.
    Tally settled;         // By lines: those that need no further witness.
    Tally failed_proofs;   // By subject: faults that were seen, but not again.
    Leads leads;
    StringVec queries; // With `dumps`, each as SMT-LIB.
    bool has_seen_threads;
    uint64_t longest_trace; // In events, of the long ones that were not steered.
    uint64_t undecided, unasked, unreplayed, far_apart;
    uint64_t planned_replays, harm_replays, lead_queries;
} Prover;

// These fail only if the program can't be run or a schedule can't be written.

// Runs the program, and takes the fault that it shows, if any. If that is confirmed, and `fault` is
// not NULL, it receives the finding, which is valid until the next is added.
bool prover_try(Prover *prover, const Launch *launch, Finding **fault, Error *error);
// Takes the fault of a run that `launch` led to.
bool prover_take_fault(Prover *prover, const Launch *launch, const Trace *trace, Error *error);
bool prover_save_schedule(Prover *prover, const Launch *launch, Finding *finding, Error *error);

Namer prover_namer(const Prover *prover, Arena *arena, const Trace *trace);
// The trace's fault, unconfirmed.
Finding prover_describe(const Prover *prover, Arena *arena, const Trace *trace);
// Whether the cause of the trace's fault is confirmed already.
bool prover_has_confirmed(const Prover *prover, const Trace *trace);
bool prover_has_cause(const Prover *prover, const Finding *finding);
// Adds an unconfirmed finding, or merges it with those of its cause.
void prover_add(Prover *prover, const Finding *finding);
// Says what was left undecided.
void prover_finish(Prover *prover);
