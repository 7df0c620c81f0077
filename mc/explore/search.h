// Exploring schedules on the real binary, in rounds of runs.
//
// Invariant: a run's orders depend only on the seed, its number and the rounds before, and its
// lessons are taken in order of number. So the result does not depend on the workers.
#pragma once

#include "mc/explore/tally.h"
#include "witness/peers/cache.h"
#include "witness/prover.h"

typedef struct {
    const Strategy *strategy; // NULL for the portfolio.
    uint64_t runs, seed;
    uint64_t most_work; // In turns or their like; 0 for no limit.
    double seconds;
    bool is_time_a_budget; // Running out of it is then no gap.
    uint32_t shard, shard_count;
    Orders bounds;  // Its `most_turns` may be 0.
    uint32_t until; // A bit for each rule that ends the search.

    // For `confirm`: the report's candidates aim the search, and those on error paths get faults.
    bool is_for_candidates;

    Launch stem;
    bool cuts_stem;       // Before its suspect access.
    LocationVec suspects; // Where that may be.
    uint32_t depth;       // For a systematic strategy, in turns after the stem; 0 for none.
    StringVec watched;
    bool draws;

    StringVec listener;
    PeerCache *peers;
} ExploreOptions;

typedef struct {
    RunTally tally;
    const char *verdict;
    LocationVec reached; // Lines on which threads met.
} Exploration;

// Adds what it confirms to the prover's report, and what it left out. If heddle is interrupted, it
// ends early and leaves the signal to the caller.
bool explore(Prover *prover, const ExploreOptions *options, Exploration *result, Error *error);
