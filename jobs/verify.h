// `heddle verify` and `heddle extract`: check every schedule of a program, or write out its model.
#pragma once

#include "jobs/dynamic.h"

typedef enum {
    VERIFY_DEPTH_FIRST,
    VERIFY_BREADTH_FIRST,
    VERIFY_BITSTATE,
    VERIFY_SWARM,
} VerifySearch;

typedef struct {
    StringVec peers, processes, remotes; // As the user wrote them.
    bool is_linear, is_shared;
    bool loses, duplicates, reorders, resets;
    unsigned most_faults, most_splits; // On a path.
} NetworkRequest;

typedef enum {
    ENGINE_SPIN,
    ENGINE_PUSHDOWN,
} Engine;

typedef struct {
    unsigned contexts, bits, heap; // See PushdownOptions.
    bool is_eager;
    const char *function; // To check for all its arguments, or NULL.
    const char *coverage; // The file for that, or NULL for the usual one.
    unsigned length;      // These two as in Harness.
    bool has_no_nulls;
} PushdownRequest;

// What is asked of `verify` beside the program.
typedef struct {
    const char *formula;
    StringVec model_files; // C files that define what the program calls but does not define.
    StringVec harmless;
    bool checks_liveness, fails_allocations, times_out, is_unreduced;
    NetworkRequest network;
    VerifySearch search;
    Engine engine;
    PushdownRequest pushdown;
    uint64_t megabytes; // 0 for the default.
} VerifyRequest;

// One of `count` parts of a search, from 0. If there are none, it is the whole.
typedef struct {
    uint32_t index, count;
} Shard;

typedef struct {
    RunOptions run; // Its timeout is that of the whole search.
    VerifyRequest request;
    uint64_t seed;
    bool replays, draws;
    Shard shard;
} VerifyOptions;

// Sets the report's verdict. If the program is not proved and nothing is found, a notice says why.
bool job_verify(const Target *target, const VerifyOptions *options, Report *report, Error *error);
// What it does with the pushdown engine, on a program and on one function.
bool job_pushdown(const Target *target, const VerifyOptions *options, Report *report, Error *error);
bool job_check_function(const Target *target, const VerifyOptions *options, Report *report,
                        Error *error);
bool job_extract(const Target *target, const VerifyOptions *options, const char *directory,
                 Report *report, Error *error);
