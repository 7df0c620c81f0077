// The count of a search's runs, and what it allows heddle to say.
#pragma once

#include "core/report.h"
#include "mc/explore/crew.h"

typedef enum {
    SEARCH_GOES_ON,
    SEARCH_MADE_ALL_RUNS,
    SEARCH_SAW_ALL, // Every schedule, or every one within the depth.
    SEARCH_FOUND,   // What --until names.
    SEARCH_SPENT,   // A budget of time or work that defines the job.
    SEARCH_TIMED_OUT,
    SEARCH_HUNG, // Runs keep reaching their own time limit.
    SEARCH_INTERRUPTED,
    SEARCH_LOST_PROGRAM,
    SEARCH_UNREPEATABLE,       // Earlier runs have changed what the program finds at its start.
    SEARCH_NEEDS_SHARED_STATE, // The peers did not bear out a fault.
} SearchEnd;

typedef struct {
    SearchEnd end;
    const char *loss; // How a program that was lost has ended, or NULL.
    uint64_t runs, restored, turns, work;
    uint64_t by_strategy[STRATEGY_COUNT];
    uint64_t by_ending[ENDING_TIMED_OUT + 1];
    uint32_t unseen; // Of all runs.
    uint32_t most_threads;
    uint32_t unreplayed, untried; // Sightings.
    int killing_signal;           // That ended some run, unhandled.
    bool is_lane_whole;           // No run of the systematic strategy was cut short.
    bool has_stem;
    bool has_succeeded; // Some run exited with 0, or came to rest.
} RunTally;

void tally_add(RunTally *tally, const Run *run);
// Whether a systematic search that has come to its end has seen all that the program can do.
bool tally_proves(const RunTally *tally, const Lane *lane, const Knowledge *knowledge);
// Says what the runs left out. Such gaps have the level `gap`.
void tally_warn(const RunTally *tally, const Orders *bounds, NoticeLevel gap, Report *report);
// `strategy` is NULL for the portfolio.
const char *tally_verdict(Arena *arena, const RunTally *tally, const Strategy *strategy,
                          const Lane *lane, const Knowledge *knowledge, const Orders *bounds);
