// Writing the body of a proctype, or of a function in C.
//
// Statements that can't block or choose are gathered into one d_step, and statements of C that
// follow each other into one segment, a function of code.c.
#pragma once

#include "base/text.h"
#include "core/source_text.h"
#include "extract/promela/expressions.h"

// What all the writers of a model add to.
typedef struct {
    Plan *plan;
    SourceText sources;
    Cells **cells; // For each function in Promela, once it is asked for.
    Text code;
    StringVec segments;
    IndexVec c_routines; // Those that are called in C.
    uint32_t d_step_count;
    bool has_loose_statements; // It ran out of d_steps.
    bool has_endless_loop;
} Output;

typedef struct {
    uint32_t routine;
    StringVec returns; // The label after each of its calls.
} Subroutine;

// A loop that is being written as one d_step.
typedef struct {
    const uint64_t *body; // Its blocks; NULL outside such a loop.
    const char *end;
    IndexVec exits;
} DenseLoop;

typedef struct {
    Output *output;
    Scope scope;
    Text text;
    const char *process; // NULL for a function in C.
    Vec(Subroutine) subroutines;

    const Instruction *instruction;
    uint32_t site;
    const uint64_t *live_before, *live_after;
    uint64_t *dirty;
    bool is_open;
    DenseLoop dense;

    Text run, segment;
    unsigned run_count, label_count;
    bool is_run_simple;
    bool needs_d_step; // The run would mean something else without one.
    bool is_at_label;  // SPIN allows no jump to a d_step.
    const char *comment;
    Location commented;
} Writer;

#define PRINTS __attribute__((format(printf, 2, 3)))

// writer.c
void say(Writer *writer, const char *format, ...) PRINTS;
// A statement that may choose, start a process or jump.
void say_alone(Writer *writer, const char *format, ...) PRINTS;
void say_in_c(Writer *writer, const char *format, ...) PRINTS;
void say_label(Writer *writer, const char *label);
// Goes to the label if the condition holds, and else on.
void say_jump_if(Writer *writer, const char *condition, const char *label);
const char *new_label(Writer *writer, const char *prefix);
// Has the next statement commented with the site's line, unless the last one was.
void move_to_site(Writer *writer, uint32_t site);
// Adds the C to code.c as a function of its own, whose name it returns.
const char *add_segment(Writer *writer, const char *statements);
void say_fail(Writer *writer, const char *fault);
void say_assignment(Writer *writer, Destination destination, Value value);
// Of a narrow Promela expression.
void say_number(Writer *writer, Destination destination, const char *number);
// These two assign the instruction's result, if it is needed. The C is run either way.
void say_result(Writer *writer, const char *number);
void say_result_in_c(Writer *writer, const char *expression);
void say_clear(Writer *writer, const Cell *cell);
// Clears the dirty cells that are not among `live`, which may be NULL for none.
void clear_dead_cells(Writer *writer, const uint64_t *live);

typedef struct {
    const char *await;  // The statement that ends the step.
    const char *guard;  // What the next needs, or NULL.
    const char *unless; // When the thread just goes on, or NULL.
} Boundary;

void say_boundary(Writer *writer, Boundary boundary);
// A boundary before something that can't block.
void say_turn(Writer *writer, const char *awaited, const char *unless);
// The text of a comment, in either language.
const char *comment_text(Arena *arena, const char *text, size_t length);

// statements.c
void write_instruction(Writer *writer, const Instruction *instruction);
// Of a native global, as Promela.
const char *variable_number(const Writer *writer, Place place);
// Pauses if the C is about to touch shared memory at a site that may race.
void pause_for_memory(Writer *writer, const char *expression);
// The same, and then runs it.
void write_memory_access(Writer *writer, const char *expression);

// subroutines.c
void write_call(Writer *writer, const Instruction *call);
// Calls a function without arguments, keeping the cells that are live before the instruction.
void write_plain_call(Writer *writer, uint32_t target);
// The same with one argument, from the start of a thread.
void write_entry_call(Writer *writer, uint32_t target);
// The functions that have been called, and the jumps back from them.
void write_subroutines(Writer *writer);
const Cells *cells_of(Output *output, uint32_t routine);
typedef void TargetWriter(Writer *writer, uint32_t target);
// Writes each target's code where the pointer leads to it.
void write_dispatch(Writer *writer, Value pointer, const IndexVec *targets, TargetWriter *write);
void write_frame(Writer *writer);
Destination own_variable(const Writer *writer, const char *name, bool is_wide);

// blocks.c
void write_blocks(Writer *writer);

// library_calls.c
void write_library_call(Writer *writer, const LibraryCall *library, uint32_t target);
// The argument with the role; VALUE_NONE if there is none.
Value argument_of(const Writer *writer, const LibraryCall *library, Role role);
// Makes `_status` the call's result, and clears it.
void write_status(Writer *writer, const LibraryCall *library);

// sync_calls.c
void write_sync_call(Writer *writer, const LibraryCall *library);

// network_calls.c
void write_network_call(Writer *writer, uint32_t target);

// c_functions.c
void want_c_routine(Output *output, uint32_t routine);
void write_c_routines(Output *output, Text *declarations);

// processes.c
void write_process(Output *output, const Routine *entry, Text *promela);
// Ends the process, as `exit` does.
void write_exit(Writer *writer);
// Tells the network that the first process succeeds, if the status is plainly 0.
void note_exit_status(Writer *writer, Value status);
const char *process_name(const Plan *plan, const Routine *entry);

// globals.c
void declare_native_globals(const Plan *plan, Text *promela);
// Gives each atom its `promela`. `table` receives the rows of code.c's `observed`.
void observe_atoms(Plan *plan, Formula *formula, Text *promela, Text *table);

// initial_memory.c
// The C that gives the globals, or a thread's own, their first values. Empty if there are none.
const char *initial_memory(Plan *plan, bool is_thread_local);
// The C that makes `argv`; and its address.
const char *initial_arguments(const Plan *plan, uint32_t process, const char **address);

static inline Plan *plan_of(const Writer *writer) {
    return writer->output->plan;
}

static inline Arena *arena_of(const Writer *writer) {
    return writer->output->plan->arena;
}

static inline const Routine *routine_of(const Writer *writer) {
    return writer->scope.cells->routine;
}

#define worded(writer, ...) arena_printf(arena_of(writer), __VA_ARGS__)
