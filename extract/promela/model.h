// A program as a Promela model, for SPIN. docs/verifying.md describes the model.
//
// Invariant: a path of the model is a run of the program, or ends at a named limit. If a search
// refutes none of the guesses, the model has a path to a fault whenever the program has one.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/error.h"
#include "base/map.h"
#include "runtime/model/terms.h"
#include "runtime/net/net_terms.h"

// One of the programs that program_append has put together.
typedef struct {
    StringVec arguments; // From its name on.
    uint32_t first_function;
} ModelProcess;

typedef struct {
    Vec(ModelProcess) processes; // At least the main one.
    NetSettings network;
    StringVec harmless;  // Functions that do nothing and return 0.
    const char *formula; // In LTL, over the program's globals; or NULL.
    bool checks_liveness;
    bool fails_allocations;
    bool is_unreduced;    // Every access and every operation is a step.
    LocationVec suspects; // Accesses that the static analysis takes to race.
} ModelOptions;

// What searches have shown of the program. It starts zeroed, and only grows.
typedef struct {
    IntMap racing_sites;
    IntMap racing_globals; // By GlobalId.
    IntMap waiting_loops;  // By site.
    bool lacks_privacy, sets_up_late, must_end;
    uint32_t thread_room, sync_room;
} Lessons;

// An instruction, or the start of a function. Its number is the same in every model of a program.
typedef struct {
    Location at;
    const char *function;
    const char *object;     // What it accesses, calls with or asserts, as the user wrote it.
    const char *mutex;      // Of a condition wait.
    const char *unmodelled; // What ends a path that comes here, or NULL.
} ModelSite;

typedef struct {
    const char *name; // As the formula has it: "queue.length".
    const char *symbol;
    uint64_t offset, size;
} ObservedVariable;

typedef struct {
    const char *name;
    const char *text;
    size_t size; // 0 if the text ends with a NUL.
} ModelFile;

typedef struct {
    Vec(ModelFile) files;      // Those that are made for the program; the fixed ones are installed.
    Vec(ModelSite) sites;      // The first stands for no place.
    IndexVec variable_globals; // For each number of a native variable, its GlobalId.
    Vec(ObservedVariable) observed;
    StringVec process_names;
    StringVec bounds; // What the verdict must say was bounded or abstracted.
    uint32_t thread_room, most_threads, sync_room;
    bool uses_c, uses_network;
    bool checks_cycles;
    bool must_end; // See NetSettings.
} Model;

// Fails if the program has no `main`, or the formula is wrong.
bool model_extract(Arena *arena, const Program *program, const ModelOptions *options,
                   const Lessons *lessons, Model *model, Error *error);
// Whether the program calls a function that only the stand-ins for libc define.
bool model_wants_stand_ins(const Program *program);
