// One run of a verifier, and what its output says. Its exit status says nothing.
#pragma once

#include "base/progress.h"
#include "mc/spin/verifier.h"
#include "mc/trail/trail.h"
#include "witness/peers/cache.h"

typedef struct {
    const char *executable;
    uint64_t depth;
    unsigned table_bits; // The hash table starts with 2^this places.
    uint32_t seed;       // 0 unless the verifier is a random one.
    unsigned most_faults;
    // Limits, which are off when 0. `patience` is in states since the last new fault.
    uint64_t states, patience, megabytes;
    double seconds;
    Progress *progress;
    bool skips_trails;
    PeerCache *peers; // May be NULL.
} PanSpec;

typedef enum {
    PAN_COMPLETE,
    PAN_OUT_OF_PATIENCE, // Or at `most_faults`.
    PAN_OUT_OF_STATES,
    PAN_OUT_OF_TIME,
    PAN_OUT_OF_MEMORY,
    PAN_KILLED, // From outside.
    PAN_TOO_DEEP,
    PAN_VECTOR_TOO_SMALL,
} PanEnd;

typedef struct {
    int kind; // A GUESS_.
    uint32_t number;
} WrongGuess;

typedef int TrafficNews; // A NEWS_.

typedef struct {
    TrafficNews kind;
    uint32_t site;
} SiteNews;

typedef struct {
    uint64_t states, transitions, bytes;
} SearchFigures;

typedef struct {
    PanEnd end;
    SearchFigures figures;
    Vec(WrongGuess) wrong_guesses;
    Vec(SiteNews) traffic;
    uint64_t cache_hits;
    bool is_frozen;    // No path has ended, and on some the clock has stopped.
    bool is_stale;     // The peer cache has changed an answer meanwhile.
    Vec(Trail) trails; // None if it is stale, or a guess was wrong that a new model can mend.
    const char *output;
} PanResult;

// Fails if the verifier could not run, or ended in a way that it should not.
bool pan_run(Arena *arena, const ModelFolder *folder, const PanSpec *spec, PanResult *result,
             Error *error);
// Fills in what `result->output` says of the search. Returns the names of the trail files.
StringVec pan_read_output(Arena *arena, PanResult *result);
