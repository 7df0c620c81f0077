// What is settled about a program before any of its model is written: which code matters, where
// each value lives, and which instructions are steps.
#pragma once

#include "extract/calls.h"
#include "extract/facts.h"
#include "extract/formula.h"
#include "extract/promela/model.h"

typedef enum {
    HOME_MEMORY,
    HOME_NATIVE, // A Promela integer, or an array of them.
    HOME_WIDE,   // A local of the Promela type Wide.
} Home;

typedef struct {
    const char *name; // In the model.
    bool is_needed;
    bool is_direct;      // Its address serves only to access it, as one type.
    bool is_wide;        // It may hold what 32 signed bits can't.
    const Type *element; // The type that it is accessed as.
    uint32_t length;     // Of an array; else 0.
    uint32_t number;     // Of a native global, or of its first element.
    uint64_t offset;     // In memory: where its header lies.
    bool is_global, is_observed;
    bool has_plain_access, has_atomic_access, is_written, is_visible;
} Variable;

typedef struct {
    const Function *function;
    const char *name;
    uint32_t site; // Of its start. Those of its instructions follow.
    Variable *locals;
    bool *is_temp_needed, *is_temp_wide;
    bool *is_kept; // For each instruction: it has an effect, or a result that is needed.
    uint32_t process;
    bool is_reached, is_pointed_to, is_entry, is_main;
    bool is_result_needed, is_result_wide;
    uint64_t frame_size;
    bool has_frame;
    IndexVec callees;
    bool can_run_in_c; // Nothing in it, or in what it calls, is Promela's business.
    bool runs_in_c;
    const LibraryCall *library; // Unless the model runs its body.
} Routine;

typedef struct {
    Routine *main;
    Routine *thread_ending; // What to call at the end of each thread, or NULL.
    IndexVec constructors;
    bool listens, handles_sigpipe, masks_signals, has_sigpipe_in_a_set;
    uint64_t arguments_offset; // Of its `argv`, among the globals.
} Process;

// A lock or the like at a fixed place in a global.
typedef struct {
    uint32_t global;
    uint64_t offset;
    const char *name;
    Role role;
} SyncObject;

typedef struct {
    Arena *arena;
    const Program *program;
    const ModelOptions *options;
    const Lessons *lessons;
    Model *model;
    Interner names;
    Variable *globals;
    Routine *routines; // For each function.
    Vec(Process) processes;
    IndexVec pointed_to;
    Vec(SyncObject) sync_objects;
    uint64_t globals_size, thread_local_size;
    uint64_t called_kinds; // A bit for each CallKind.
    bool has_tries;        // An operation fails where another would wait.
    bool has_errno, has_loose_sync, needs_thread_results, has_cleanups;
    bool has_polling;      // It sleeps, yields or waits with a timeout.
    StringVec call_bounds; // From library_call_bound, sorted.
    bool *is_site_visible;
} Plan;

// A direct variable, or one of its elements.
typedef struct {
    Variable *variable; // NULL if the address is no such thing.
    Value index;
} Place;

// plan.c
// The plan starts as zero but for its first five members, and `formula` as zero.
bool plan_make(Plan *plan, Formula *formula, Error *error);

// bounds.c
void plan_state_bounds(const Plan *plan);

// places.c
void plan_find_direct_variables(Plan *plan);
Place plan_place(const Plan *plan, const Routine *routine, Value address);
// The variable of the place that the instruction accesses, or NULL.
Variable *plan_accessed_variable(const Plan *plan, const Routine *routine,
                                 const Instruction *instruction);
Home variable_home(const Variable *variable);
// The number of the object that the address is a constant for, or -1. It is added if need be.
int plan_sync_object(Plan *plan, const Routine *routine, Value address, Role role,
                     const char *spelling);
// The variable that the address lies in, whatever the indexes; else VALUE_NONE.
Value address_root(const Function *function, Value address);
// Whether the compiler instruments accesses at the address.
bool is_instrumented(const Plan *plan, const Routine *routine, Value address);
// A new identifier that shows the user's name. That never begins with an underscore after the
// prefix, which leaves such names to the model.
const char *plan_name(Plan *plan, const char *prefix, const char *name);

// needs.c
void plan_find_needs(Plan *plan);
// The functions that a pointer may lead to, when it is called with so many arguments.
IndexVec plan_targets(const Plan *plan, Value callee, uint32_t argument_count);
IndexVec plan_call_targets(const Plan *plan, const Instruction *call);
// How a call takes that target; NULL if the model runs its body.
const LibraryCall *plan_library_call(const Plan *plan, const Routine *routine,
                                     const Instruction *call, uint32_t target);
// The same for the function that the instruction calls by name; NULL too if there is none.
const LibraryCall *plan_named_library_call(const Plan *plan, const Routine *routine,
                                           const Instruction *instruction);
bool plan_needs_operand(Plan *plan, const Routine *routine, const Instruction *instruction,
                        uint32_t operand);
// The `n` of `rand() % n`, or VALUE_NONE.
Value random_range(const Routine *routine, const Instruction *call);

// widths.c
void plan_find_widths(Plan *plan);
bool value_is_narrow(const Routine *routine, Value value);
// Whether Promela can do the instruction itself, given its operands.
bool plan_is_native(const Plan *plan, const Routine *routine, const Instruction *instruction);
// What about the instruction the model can't follow, or NULL.
const char *plan_unmodelled(const Plan *plan, const Instruction *instruction);

// layout.c
void plan_lay_out(Plan *plan);

// steps.c
typedef enum {
    PAUSE_NEVER,
    PAUSE_MAYBE, // Unless the thread is alone, or the like.
    PAUSE_ALWAYS,
} Pause;

void plan_find_steps(Plan *plan);
// Whether a step may end at the instruction, leaving aside what the functions that it calls do.
Pause plan_pause(const Plan *plan, const Routine *routine, const Instruction *instruction);
// Whether it jumps to the Promela of a function.
bool plan_calls_promela(const Plan *plan, const Routine *routine, const Instruction *instruction);
bool plan_can_call(const Plan *plan, const Routine *caller, const Routine *callee);
// Whether steps are as long as Lipton's rule allows: acquisitions, one other operation, releases.
bool plan_merges_steps(const Plan *plan);

static inline uint32_t site_of(const Routine *routine, const Instruction *instruction) {
    return routine->site + 1 + instruction->index;
}

static inline bool plan_calls(const Plan *plan, CallKind kind) {
    return plan->called_kinds >> kind & 1;
}

static inline bool plan_has_processes(const Plan *plan) {
    return plan->processes.count > 1;
}

static inline bool is_result_needed(const Routine *routine, const Instruction *instruction) {
    return instruction->result.kind == VALUE_TEMP &&
           routine->is_temp_needed[instruction->result.temp.index];
}

static inline bool is_null(Value value) {
    return value.kind == VALUE_INTEGER && value.integer == 0;
}

static inline bool is_division(const Instruction *instruction) {
    return instruction->opcode == OP_BINARY && type_is_integer(instruction->result.type) &&
           (instruction->operation == OPERATOR_DIVIDE ||
            instruction->operation == OPERATOR_REMAINDER);
}

// Whether it is a division that no constant divisor makes safe.
static inline bool may_divide_badly(const Instruction *instruction) {
    return is_division(instruction) && (instruction->operands[1].kind != VALUE_INTEGER ||
                                        instruction->operands[1].integer <= 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `routine` is a name being declared.
#define each_routine(routine, plan)           \
    for (Routine *routine = (plan)->routines; \
         routine < (plan)->routines + (plan)->program->functions.count; routine++)
// NOLINTEND(bugprone-macro-parentheses)
