// Searching one model: which verifier to run, how deep and for how long.
#pragma once

#include "core/report.h"
#include "mc/spin/pan.h"
#include "mc/trail/counterexample.h"

typedef enum {
    SEARCH_DEPTH_FIRST,
    SEARCH_BREADTH_FIRST,
    SEARCH_BITSTATE,
    SEARCH_SWARM,
    SEARCH_GLANCE, // Only far enough to refute the guesses that are plainly wrong.
} SearchKind;

typedef struct {
    SearchKind kind;
    unsigned workers;
    uint32_t seed;
    uint64_t megabytes;
    double deadline; // On clock_seconds.
    Progress *progress;
    const char *formula;
    PeerCache *peers;            // May be NULL.
    Report *report;              // Only for its suppressions.
    uint32_t shard, shard_count; // Shards take turns at the members of a swarm. No count means 1.
} SearchOptions;

typedef struct {
    PanEnd end;
    bool is_exhaustive;    // It kept every state whole.
    SearchFigures figures; // Of the run that went furthest.
    unsigned runs;
    uint64_t depth;
    Vec(WrongGuess) wrong_guesses;
    CounterexampleVec faults; // That no comment hides.
    Vec(ModelEvent) limits;   // Where paths ended that the model could not follow.
    uint32_t hidden_faults;
    Vec(SiteNews) traffic;
    uint64_t cache_hits;
    bool is_stale, is_frozen;
} SearchResult;

// It stops at the first run that refutes a guess, or is stale.
bool search_model(Arena *arena, ModelFolder *folder, const SearchOptions *options,
                  SearchResult *result, Error *error);
// Adds the faults and limits of one trail to `result`, as a search does.
void search_take_trail(Arena *arena, const Model *model, const SearchOptions *options,
                       const Trail *trail, SearchResult *result);
