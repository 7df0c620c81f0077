// Model checking with pushdown systems: extract, search, widen what was guessed too narrow, and go
// again.
#pragma once

#include "base/progress.h"
#include "core/report.h"
#include "extract/pushdown/system.h"
#include "mc/trail/counterexample.h"

typedef struct {
    SystemOptions system;
    const char *formula; // As the user wrote it.
    unsigned contexts;
    bool is_eager;
    bool finds_all; // It goes on after a fault, for the sake of coverage.
    bool draws;
    uint64_t megabytes;
    double deadline;
    Progress *progress;
    Report *report; // For its suppressions.
} PushdownOptions;

typedef struct {
    Counterexample example;
    const Model *model;
    NumberVec inputs; // What INPUT_FUNCTION gave.
    unsigned contexts;
    bool has_wrapped; // Some result on the way did not fit --bits.
} PushdownFault;

typedef enum {
    PUSHDOWN_COMPLETE, // For any number of contexts.
    PUSHDOWN_BOUNDED,  // For those that were asked for.
    PUSHDOWN_STOPPED,  // At a fault.
    PUSHDOWN_OUT_OF_NODES,
    PUSHDOWN_OUT_OF_TIME,
} PushdownEnd;

typedef struct {
    Location at;
    const char *reason;
} Limit;

typedef struct {
    PushdownEnd end;
    const System *system; // Of the last search that was not abandoned; or NULL.
    const bool *was_made; // For each of its moves.
    Vec(PushdownFault) faults;
    Vec(Limit) limits;
    GraphVec graphs;
    bool has_hidden_faults;
    uint32_t variables, bits, widest; // That were not sliced away.
    uint64_t tuples, nodes;
    unsigned rounds, contexts;
} PushdownResult;

// Fails only if SPIN can't translate the formula.
bool pushdown_check(Arena *arena, const Program *program, const PushdownOptions *options,
                    PushdownResult *result, Error *error);
