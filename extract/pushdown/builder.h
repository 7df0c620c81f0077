// The state of lowering a program to moves. The draft is the move being written: it gathers one
// touch of memory and the computation after it, and its assignments stand in for later reads.
#pragma once

#include "extract/calls.h"
#include "extract/facts.h"
#include "extract/pushdown/system.h"

#define STAND_IN "heddle_bytewise_" // Before the name of a function of libc.

// How the library writes an `int`, and a `long` or a pointer.
#define INT_TOUCH ((Touch){sizeof(int32_t), 32, .mode = TOUCH_WRITE})
#define LONG_TOUCH ((Touch){sizeof(int64_t), 64, .mode = TOUCH_WRITE})

// One scalar of a value.
typedef struct {
    uint64_t offset;
    Touch touch;
    Format format;
} Part;

typedef Vec(Part) PartVec;
typedef Vec(const Expr *) ExprVec;

// A function's body: inlined into its caller's frame, or with a frame of its own.
typedef struct Activation {
    const Function *function;
    const struct Activation *caller; // NULL if the frame is its own.
    uint64_t key;
    uint32_t *block_points;
    uint32_t *local_variables; // NOWHERE for those in memory.
    int64_t *local_addresses;
    uint32_t *temp_variables; // The first of its parts; 0 until it is defined.
    const Expr **temp_numbers;
    uint32_t after;  // Where an inlined body goes on; else NOWHERE.
    uint32_t result; // The first variable of its result's parts, or NOWHERE.
    uint32_t site;   // That stands for all of a stand-in; else 0.
    unsigned depth;
} Activation;

// A function that is really called.
typedef struct {
    const Function *function;
    uint32_t entry;
    uint32_t result, arguments, argument_count; // Its arguments' parts follow those of its result.
} Callee;

// The variables by which a thread is started, woken and joined.
typedef struct {
    uint32_t state, routine, argument, result, waiting_on, holds, children;
    uint32_t is_let_go; // Joined or detached.
    uint32_t cleanups;  // How many handlers it has pushed.
    uint32_t first_child, child_count;
} StrandVariables;

typedef struct {
    Arena *arena;
    System *system;
    Exprs *exprs;
    const Program *program;
    const SystemOptions *options;
    const Experience *experience;

    StrandVariables threads[MOST_STRANDS];
    uint32_t woke_early, has_failed; // Each may happen once on a path.
    bool sees_holds;
    IntMap site_of, region_of;

    uint32_t strand;
    Vec(Callee) callees;
    bool is_in_callee; // And so in a frame that may be on the stack twice.
    Activation *activation;
    const Instruction *instruction;
    uint32_t subject; // The argument of the present call that its site names.
    Move draft;
    bool is_open;  // The draft can be reached.
    bool is_fresh; // No move leaves its point yet.
} Builder;

typedef struct {
    Move draft;
    const Expr *condition;
} Fork;

// builder.c
uint32_t new_point(Builder *builder);
uint32_t new_variable(Builder *builder, VariableScope scope, uint64_t key, const char *name);
uint32_t new_region(Builder *builder, RegionKind kind, uint64_t key, const char *name,
                    int64_t size);
// The site of the present instruction.
uint32_t site_here(Builder *builder);
// For the verdict.
void note_bound(Builder *builder, const char *bound);
void draft_begin(Builder *builder, uint32_t point);
// Takes up a copy of an earlier draft, to write another way on from it.
void draft_resume(Builder *builder, const Move *draft);
// The draft goes on where the condition holds. Once that way is written, draft_otherwise goes back
// to the fork, and on where it does not.
Fork draft_fork(Builder *builder, const Expr *condition);
void draft_otherwise(Builder *builder, const Fork *fork);
void draft_go(Builder *builder, uint32_t point);
// No expression from before these two means anything afterwards.
void draft_flush(Builder *builder);
Point *draft_pause(Builder *builder, int awaits);
const Expr *draft_value(Builder *builder, uint32_t variable);
void draft_put(Builder *builder, uint32_t variable, const Expr *value);
void draft_require(Builder *builder, const Expr *condition);
void draft_act(Builder *builder, int did, const Expr *value);
// The draft goes on where the condition does not hold.
void draft_end_if(Builder *builder, const Expr *condition, Move ending);
void draft_fault_if(Builder *builder, const Expr *condition, int fault);
void draft_give_up(Builder *builder, const char *limit);

static inline const Expr *number(Builder *builder, int64_t value) {
    return expr_number(builder->exprs, value);
}

// values.c
Format type_format(const Type *type);
bool type_is_followed(const Type *type); // As an integer.
Touch type_touch(const Type *type, const Field *field, TouchMode mode);
// False if there are too many.
bool type_parts(Arena *arena, const Type *type, uint64_t offset, PartVec *parts);
// One after another, and at least one.
uint32_t new_part_variables(Builder *builder, const Type *type, VariableScope scope, uint64_t key);
int64_t address_of_global(Builder *builder, uint32_t global);
int64_t address_of_function(Builder *builder, uint32_t function);
int64_t address_of_errno(Builder *builder);
void add_static_regions(Builder *builder);
const Expr *lowered_value(Builder *builder, Value value);
ExprVec lowered_parts(Builder *builder, Value value);
uint32_t result_variable(Builder *builder);
// Of the present instruction, if it has one.
void set_result(Builder *builder, const Expr *value);
const Expr *pointer_step(Builder *builder, const Expr *address, const Expr *count, int64_t stride);
const Expr *draft_load(Builder *builder, const Expr *address, Touch touch, Format format);
void draft_store(Builder *builder, const Expr *address, Touch touch, const Expr *value,
                 bool is_update);
void check_touch(Builder *builder, const Expr *address, Touch touch);

// instructions.c
void translate_instruction(Builder *builder, const Block *block);

// frames.c
// `result` is where the parts of its result go, or NOWHERE.
void call_function(Builder *builder, const Function *function, const ExprVec *arguments,
                   uint32_t result);
void translate_call(Builder *builder);
// As the present instruction would.
void call_with_operands(Builder *builder, const Function *function);
// Calls whichever function of at most one parameter is pointed to.
void call_routine(Builder *builder, const Expr *pointer, const Expr *argument, uint32_t result);
void translate_return(Builder *builder);
void translate_callees(Builder *builder);

// library.c
void translate_library_call(Builder *builder, const Function *function);
void translate_allocation(Builder *builder, const Expr *size, RegionKind kind);
Value argument_in(const Builder *builder, const LibraryCall *library, Role role);
// These two give 0 if the present call has no such argument.
const Expr *lowered_argument(Builder *builder, int index);
const Expr *lowered_role(Builder *builder, const LibraryCall *library, Role role);

// printing.c
void check_printing(Builder *builder, const char *name);

// sync.c
void translate_sync_call(Builder *builder, const LibraryCall *library, const char *name);

// threads.c
void translate_threads(Builder *builder);
void translate_thread_call(Builder *builder, const LibraryCall *library);
