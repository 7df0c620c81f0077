// The options of all commands. A command picks the groups that it takes.
#pragma once

#include "cli/options/output.h"
#include "core/project/project.h"
#include "jobs/explore.h"
#include "jobs/upload/upload.h"

typedef enum {
    TAKES_SOURCES = 1 << 0, // Compiler flags, and where to find the files.
    TAKES_PROGRAM = 1 << 1, // --exec, --stdin and `-- ARGS`.
    TAKES_REPORT = 1 << 2,
    TAKES_RUNNING = 1 << 3,
    TAKES_DUMP = 1 << 4,
    TAKES_SOLVER = 1 << 5,
    TAKES_RUNS = 1 << 6,
    TAKES_SEED = 1 << 7,
    TAKES_TRACE_OUTPUT = 1 << 8,
    TAKES_NO_REPLAY = 1 << 9,
    TAKES_REPLAYING = 1 << 10,
    TAKES_ANYTHING = 1 << 11,  // Every word goes to `arguments`, unread.
    TAKES_ARGUMENTS = 1 << 12, // Only `-- ARGS`.
    TAKES_MODEL = 1 << 13,
    TAKES_SEARCH = 1 << 14,
    TAKES_MODEL_OUTPUT = 1 << 15,
    TAKES_OUT_DIR = 1 << 16,
    TAKES_WORKERS = 1 << 17,
    TAKES_CACHE = 1 << 18,
    TAKES_FILTERS = 1 << 19, // Those of `report`.
    TAKES_UPLOAD = 1 << 20,
    TAKES_EDITOR = 1 << 21,
    TAKES_COMPILER = 1 << 22, // Only --cc.
    TAKES_EXPLORING = 1 << 23,
    TAKES_RECORDING = 1 << 24,
    TAKES_DETECTOR = 1 << 25,
    TAKES_APPLY = 1 << 26,
    // What every command takes that runs an engine.
    TAKES_WORK = TAKES_OUT_DIR | TAKES_WORKERS,
} OptionGroup;

typedef struct {
    Arena *arena;
    ProjectRequest sources; // `paths` holds all the operands.
    StringVec command;      // From --exec.
    StringVec arguments;    // After `--`.
    const char *input;

    OutputOptions out;
    bool strict, debugs, no_replay, no_cache, lists_progress;

    VerifyRequest verify;
    bool has_engine, has_pushdown_option;
    ExploreRequest explore;
    Shard shard;
    UploadRequest upload;

    unsigned workers;
    unsigned runs; // 0 for the command's default.
    uint64_t seed;
    double timeout;       // 0 for the command's default.
    uint64_t trace_limit; // These four as in RunOptions.
    uint32_t sampled;
    DetectorKind detector;
    bool has_detector;
    const char *suppressions;
    bool applies;
} Options;

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    unsigned groups; // OptionGroup bits.
} Usage;

// `argv[0]` is the command's name. Exits after --help, and with status 2 on a mistake.
void options_parse(const Usage *usage, int argc, char **argv, Options *options);
