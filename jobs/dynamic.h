// What the jobs that run a program share.
#pragma once

#include "witness/prover.h"

enum {
    DYNAMIC_TIMEOUTS = 2 // That may fire early in one thread of an explored run.
};

typedef struct {
    const char *out_dir;
    unsigned workers;
    Progress *progress;
    double timeout;        // For one run, in seconds; 0 for the job's default.
    const char *dump_smt;  // A file or folder for the solver's queries, or NULL.
    const char *cache_dir; // The out dir, or NULL to parse every file anew.
    uint64_t trace_limit;  // These two as in Launcher.
    uint32_t sampled;
    DetectorKind detector;
    bool has_detector;      // The user chose it.
    const Overlay *overlay; // Text to build in place of the saved files, or NULL.
} RunOptions;

// Builds the target if need be. `default_timeout` is 0 for none.
bool dynamic_open(Arena *arena, const Target *target, const RunOptions *options,
                  double default_timeout, Launcher *launcher, Error *error);
// The uses in the target's sources: those that it names, or else those of its binaries.
AccessIndex dynamic_index(Arena *arena, const Target *target, Symbols *symbols,
                          const RunOptions *options);
Prover dynamic_prover(Report *report, Launcher *launcher, const AccessIndex *accesses,
                      const RunOptions *options);
// Searches each process of a run that `launch` led to.
bool dynamic_search(Prover *prover, const Launch *launch, const Recording *recording, Error *error);
// Only takes the faults that it showed.
bool dynamic_take_faults(Prover *prover, const Launch *launch, const Recording *recording,
                         Error *error);
// A run that follows up the prover's leads, for a command that starts so many processes. It has no
// posts if none is left.
Launch dynamic_steer(Prover *prover, Arena *arena, uint64_t seed, uint32_t process_count);
// Says what the prover left undecided, and writes its queries.
bool dynamic_finish(Prover *prover, const RunOptions *options, Error *error);
