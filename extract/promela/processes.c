// A proctype: the start of a thread, the functions that it can call, and its end.
#include <inttypes.h>

#include "extract/promela/writer.h"

const char *process_name(const Plan *plan, const Routine *entry) {
    return arena_printf(plan->arena, "%s_thread", entry->name);
}

static uint32_t index_of(const Plan *plan, const Routine *routine) {
    return (uint32_t)(routine - plan->routines);
}

static const char *static_kind(const Plan *plan, const SyncObject *object) {
    bool is_mutex = object->role == ROLE_MUTEX;
    vec_each(initial, &plan->program->globals.items[object->global].initial) {
        const Field *field = initial->field;
        if (field && same_string(field->name, is_mutex ? "__kind" : "__flags") &&
            initial->offset - field->offset == object->offset) {
            int64_t kind = initial->value.integer;
            if (is_mutex && (kind == RECURSIVE || kind == ERROR_CHECKING)) {
                return kind == RECURSIVE ? "RECURSIVE" : "ERROR_CHECKING";
            }
            if (!is_mutex && kind == 2) {
                return "PREFERS_WRITERS";
            }
        }
    }
    return object->role == ROLE_RWLOCK ? "READER_WRITER" : NULL;
}

static void say_set_up(Writer *writer, const char *code) {
    if (code[0]) {
        say(writer, "in_c(%s)", add_segment(writer, code));
    }
}

void note_exit_status(Writer *writer, Value status) {
    if (plan_of(writer)->model->uses_network && !routine_of(writer)->process && is_null(status)) {
        say(writer, "in_c(note_success)");
    }
}

void write_exit(Writer *writer) {
    say_turn(writer, "AWAIT_TURN", NULL);
    say(writer, plan_has_processes(plan_of(writer)) ? "end_process(%u)" : "exit_process(%u)",
        writer->site);
    say_alone(writer, "goto stopped");
}

static void write_start(Writer *writer, const Routine *entry) {
    Plan *plan = plan_of(writer);
    const Process *process = &plan->processes.items[entry->process];
    bool is_first = entry == plan->processes.items[0].main;
    move_to_site(writer, entry->site);
    text_printf(&writer->text, "    atomic { %s\n", writer->comment ? writer->comment : "");
    writer->comment = NULL;
    say(writer, "may_start -> start(%u)", entry->site);
    if (is_first) {
        vec_each(object, &plan->sync_objects) {
            const char *kind = static_kind(plan, object);
            if (kind) {
                say(writer, "set_up(%s, %s, 0)", object->name, kind);
            }
        }
        say_set_up(writer, initial_memory(plan, false));
    }
    say_set_up(writer, initial_memory(plan, true));
    for (uint32_t i = 1; is_first && i < plan->processes.count; i++) {
        say(writer, "launch(%u)", i);
        say_alone(writer, "run %s(_status); _status = 0",
                  process_name(plan, plan->processes.items[i].main));
    }
    for (uint32_t i = 0; entry->is_main && i < process->constructors.count; i++) {
        write_plain_call(writer, process->constructors.items[i]);
    }
    write_entry_call(writer, index_of(plan, entry));
    if (entry->is_main) {
        write_exit(writer);
    } else {
        say_alone(writer, "goto ending");
    }
}

static void write_end(Writer *writer, const Process *process) {
    const Plan *plan = plan_of(writer);
    const char *owner = writer->scope.owner;
    say_label(writer, "ending");
    if (plan->needs_thread_results) {
        say_in_c(writer, "WIDE(now._thread[%s_me].value) = model_publish(WIDE(%s_result))", owner,
                 owner);
    }
    say(writer, "clear_wide(_result)");
    if (process->thread_ending) {
        write_plain_call(writer, index_of(plan, process->thread_ending));
    }
    // A process whose `main` has ended its own thread ends with its last.
    if (plan_has_processes(plan) && plan_calls(plan, CALL_END_THREAD)) {
        say_turn(writer, "AWAIT_TURN", NULL);
        say(writer, "in_c(leave_own_process)");
    }
    if (plan->thread_local_size > (plan->has_errno ? 2 * OBJECT_HEADER : 0)) {
        say_in_c(writer, "model_end_thread()");
    }
    if (plan->model->checks_cycles) {
        say_alone(writer, "maybe_watch()");
    }
    say(writer, "end_thread(%u)", writer->site);
    say_alone(writer, "goto stopped");
}

// Declares each variable once. A thread that ends from deep in its calls clears them all.
static void add_variable(Writer *writer, Interner *declared, Text *declarations, Cell cell) {
    uint32_t known = declared->count;
    if (intern_string(arena_of(writer), declared, cell.name) < known) {
        return;
    }
    text_printf(declarations, "    %s %s%s;\n", promela_type(&cell), cell.name,
                cell.length ? worded(writer, "[%u]", cell.length) : "");
    if (plan_calls(plan_of(writer), CALL_END_THREAD)) {
        say_clear(writer, &cell);
    }
}

static const char *declare_variables(Writer *writer) {
    const Plan *plan = plan_of(writer);
    Interner declared = {0};
    Text text = {.arena = plan->arena};
    bool has_frames = false;
    say_label(writer, "unwinding");
    vec_each(subroutine, &writer->subroutines) {
        const Cells *cells = cells_of(writer->output, subroutine->routine);
        const Routine *routine = cells->routine;
        vec_each(cell, &cells->cells) {
            add_variable(writer, &declared, &text, *cell);
        }
        static const Type byte = {TYPE_INTEGER, .size = 1};
        add_variable(writer, &declared, &text,
                     (Cell){worded(writer, "%s_return", routine->name),
                            subroutine->returns.count <= UINT8_MAX ? &byte : NULL});
        if (routine->has_frame) {
            add_variable(writer, &declared, &text,
                         (Cell){worded(writer, "%s_frame", routine->name)});
        }
        if (routine->function->type->is_variadic) {
            add_variable(writer, &declared, &text,
                         (Cell){worded(writer, "%s_rest", routine->name), .is_wide = true});
        }
        has_frames |= routine->has_frame;
    }
    if (has_frames && plan_calls(plan, CALL_END_THREAD)) {
        say_in_c(writer, "if (%s_me) model_leave(%" PRIu64 ")", writer->scope.owner,
                 OBJECT_HEADER + plan->thread_local_size);
    }
    say_alone(writer, "goto ending");
    return text_string(&text);
}

void write_process(Output *output, const Routine *entry, Text *promela) {
    Plan *plan = output->plan;
    Arena *arena = plan->arena;
    const char *name = process_name(plan, entry);
    Writer writer = {output,
                     {cells_of(output, index_of(plan, entry)), arena_printf(arena, "P%s->", name)},
                     {.arena = arena},
                     name,
                     .run.arena = arena,
                     .segment.arena = arena};
    write_start(&writer, entry);
    write_end(&writer, &plan->processes.items[entry->process]);
    write_subroutines(&writer);
    const char *variables = declare_variables(&writer);
    text_printf(promela,
                "%sproctype %s(byte _me) {\n    OWN_VARIABLES;\n%s\n%s    stopped:\n        skip\n"
                "    }\nend:\n    false\n}\n\n",
                entry == plan->processes.items[0].main ? "active " : "", name, variables,
                text_string(&writer.text));
}
