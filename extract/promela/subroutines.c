// Functions in Promela. Each that a thread can call is written once in its proctype: a call sets
// the parameters, notes where to come back to, and jumps. Around a recursive call, the caller's
// cells wait on the stack.
#include <inttypes.h>

#include "base/bits.h"
#include "extract/promela/writer.h"

const Cells *cells_of(Output *output, uint32_t routine) {
    if (!output->cells[routine]) {
        output->cells[routine] =
            cells_assign(output->plan, &output->plan->routines[routine], false);
    }
    return output->cells[routine];
}

static Subroutine *subroutine_of(Writer *writer, uint32_t routine) {
    vec_each(known, &writer->subroutines) {
        if (known->routine == routine) {
            return known;
        }
    }
    vec_push(arena_of(writer), &writer->subroutines, (Subroutine){routine});
    return &vec_last(&writer->subroutines);
}

Destination own_variable(const Writer *writer, const char *name, bool is_wide) {
    return cell_destination(&writer->scope, &(Cell){name, .is_wide = is_wide});
}

static Destination parameter_of(Writer *writer, uint32_t target, uint32_t index) {
    const Cells *cells = cells_of(writer->output, target);
    return cell_destination(&writer->scope, &cells->cells.items[cells->local_cells[index]]);
}

// What a call that may come back to the caller would overwrite.
static StringVec cells_to_save(Writer *writer, uint32_t target, const uint64_t *live) {
    const Plan *plan = plan_of(writer);
    const Cells *cells = writer->scope.cells;
    const Routine *caller = cells->routine;
    StringVec saved = {0};
    if (!live || !plan_can_call(plan, &plan->routines[target], caller)) {
        return saved;
    }
    vec_push(plan->arena, &saved, worded(writer, "%s_return", caller->name));
    if (caller->has_frame) {
        vec_push(plan->arena, &saved, worded(writer, "%s_frame", caller->name));
    }
    if (caller->function->type->is_variadic) {
        vec_push(plan->arena, &saved, worded(writer, "%s_rest", caller->name));
    }
    for (uint32_t i = 0; i < cells->cells.count; i++) {
        if (bits_has(live, i)) {
            vec_push(plan->arena, &saved, cells->cells.items[i].name);
        }
    }
    return saved;
}

static void push_cells(Writer *writer, const StringVec *saved) {
    if (saved->count) {
        say(writer, "_depth++; require(_depth <= DEEPEST_RECURSION, LIMIT_RECURSION, %u)",
            writer->site);
        say_jump_if(writer, "_is_over", "stopped");
    }
    vec_each(name, saved) {
        const char *variable = worded(writer, "%s%s", writer->scope.owner, *name);
        say_in_c(writer, "model_push(&%s, sizeof %s, %u)", variable, variable, writer->site);
    }
}

static void pop_cells(Writer *writer, const StringVec *saved) {
    for (uint32_t i = saved->count; i--;) {
        const char *variable = worded(writer, "%s%s", writer->scope.owner, saved->items[i]);
        say_in_c(writer, "model_pop(&%s, sizeof %s)", variable, variable);
    }
    if (saved->count) {
        say(writer, "_depth--");
        say_jump_if(writer, "_is_over", "stopped");
    }
}

static void jump_and_return(Writer *writer, uint32_t target) {
    const char *name = plan_of(writer)->routines[target].name;
    const char *back = new_label(writer, "back");
    Subroutine *subroutine = subroutine_of(writer, target);
    vec_push(arena_of(writer), &subroutine->returns, back);
    say(writer, "%s_return = %u; tell(DID_CALL, %u, 0)", name, subroutine->returns.count,
        writer->site);
    say_alone(writer, "goto %s_start", name);
    say_label(writer, back);
}

// Clears what is dead or saved, but for the parameters that a function has just passed to itself.
static void clear_before_call(Writer *writer, uint32_t target, const uint64_t *live, bool saves) {
    const Cells *cells = writer->scope.cells;
    uint64_t *kept = bits_create(arena_of(writer), cells->cells.count);
    if (!saves && live) {
        bits_add_all(kept, live, cells->cells.count);
    }
    bool is_own = cells->routine == &plan_of(writer)->routines[target];
    for (uint32_t i = 0; is_own && i < cells->routine->function->parameter_count; i++) {
        if (cells->local_cells[i] != NO_CELL) {
            bits_add(kept, cells->local_cells[i]);
        }
    }
    // Another target of the same call, or the caller once it is restored, finds them as they were.
    uint64_t *dirty = writer->dirty;
    if (dirty) {
        writer->dirty = bits_create(arena_of(writer), cells->cells.count);
        bits_add_all(writer->dirty, dirty, cells->cells.count);
        clear_dead_cells(writer, kept);
        writer->dirty = dirty;
    }
}

static void take_result(Writer *writer, const Routine *callee, bool is_wanted) {
    if (is_wanted && is_result_needed(routine_of(writer), writer->instruction)) {
        const Cell *cell = temp_cell(&writer->scope, writer->instruction->result);
        if (cell->is_wide && callee->is_result_wide) {
            say(writer, "%s.low = _result.low; %s.high = _result.high", cell->name, cell->name);
        } else {
            say_result(writer, "_result.low");
        }
    }
    if (callee->is_result_needed) {
        say(writer, "clear_wide(_result)");
    }
}

static void pass_arguments(Writer *writer, uint32_t target) {
    const Instruction *call = writer->instruction;
    const Routine *callee = &plan_of(writer)->routines[target];
    uint32_t count = callee->function->parameter_count;
    for (uint32_t i = 0; i < count && i + 1 < call->operand_count; i++) {
        if (callee->locals[i].is_needed) {
            say_assignment(writer, parameter_of(writer, target, i), call->operands[i + 1]);
        }
    }
    if (callee->function->type->is_variadic) {
        say_in_c(writer, "%s = model_pack(%s)",
                 own_variable(writer, worded(writer, "%s_rest", callee->name), true).c,
                 c_argument_list(&writer->scope, call, count + 1));
    }
}

static void write_target(Writer *writer, uint32_t target) {
    const Instruction *call = writer->instruction;
    const Routine *callee = &plan_of(writer)->routines[target];
    const LibraryCall *library =
        plan_library_call(plan_of(writer), routine_of(writer), call, target);
    if (library) {
        write_library_call(writer, library, target);
        return;
    }
    if (callee->runs_in_c || !writer->process) {
        want_c_routine(writer->output, target);
        say_result_in_c(writer, c_call(&writer->scope, call, target));
        return;
    }
    uint64_t *live = bits_create(arena_of(writer), writer->scope.cells->cells.count);
    bits_add_all(live, writer->live_after, writer->scope.cells->cells.count);
    if (is_result_needed(routine_of(writer), call)) {
        bits_remove(live, cells_assigned(writer->scope.cells, call));
    }
    StringVec saved = cells_to_save(writer, target, live);
    push_cells(writer, &saved);
    pass_arguments(writer, target);
    clear_before_call(writer, target, live, saved.count);
    jump_and_return(writer, target);
    pop_cells(writer, &saved);
    take_result(writer, callee, true);
}

void write_plain_call(Writer *writer, uint32_t target) {
    const Routine *callee = &plan_of(writer)->routines[target];
    if (callee->library) {
        say_fail(writer, "LIMIT_UNMODELLED");
        return;
    }
    StringVec saved = cells_to_save(writer, target, writer->live_before);
    push_cells(writer, &saved);
    jump_and_return(writer, target);
    pop_cells(writer, &saved);
    take_result(writer, callee, false);
}

void write_entry_call(Writer *writer, uint32_t target) {
    const Plan *plan = plan_of(writer);
    const Routine *entry = &plan->routines[target];
    uint32_t word_count = plan->options->processes.items[entry->process].arguments.count;
    for (uint32_t i = 0; i < entry->function->parameter_count; i++) {
        if (!entry->locals[i].is_needed) {
            continue;
        }
        Destination parameter = parameter_of(writer, target, i);
        const char *name = parameter.promela;
        const char *address = NULL;
        if (entry->is_main && i == 0) {
            say_number(writer, parameter, worded(writer, "%u", word_count));
        } else if (entry->is_main) {
            say_in_c(writer, "%s", initial_arguments(plan, entry->process, &address));
            say_in_c(writer, "%s = %s + %u", parameter.c, address, i == 1 ? 0 : 8 * word_count);
        } else if (i == 0 && parameter.is_wide) {
            say(writer, "%s.low = self.value.low; %s.high = self.value.high", name, name);
        } else if (i == 0) {
            say(writer, "%s = self.value.low", name);
        }
    }
    say(writer, "clear_wide(self.value)");
    jump_and_return(writer, target);
}

void write_dispatch(Writer *writer, Value pointer, const IndexVec *targets, TargetWriter *write) {
    if (pointer.kind == VALUE_FUNCTION) {
        write(writer, pointer.function.index);
        return;
    }
    const Plan *plan = plan_of(writer);
    const char *done = new_label(writer, "done");
    StringVec labels = {0};
    Text options = {.arena = plan->arena};
    vec_each(target, targets) {
        vec_push(plan->arena, &labels, new_label(writer, "call"));
        text_printf(&options, "\n        :: _choice == %u -> goto %s /* %s */", *target + 1,
                    vec_last(&labels), plan->routines[*target].function->name);
    }
    say_in_c(writer, "%s_choice = FUNCTION_NUMBER(%s)", writer->scope.owner,
             c_value(&writer->scope, pointer));
    say_alone(writer, "if%s\n        :: else\n        fi", text_string(&options));
    say(writer, "require(_choice != 0, MODEL_WILD_POINTER, %u)", writer->site);
    say_fail(writer, "LIMIT_UNMODELLED");
    for (uint32_t i = 0; i < labels.count; i++) {
        say_label(writer, labels.items[i]);
        say(writer, "_choice = 0");
        write(writer, targets->items[i]);
        say_alone(writer, "goto %s", done);
    }
    say_label(writer, done);
}

void write_call(Writer *writer, const Instruction *call) {
    IndexVec targets = plan_call_targets(plan_of(writer), call);
    writer->is_open &= call->operands[0].kind == VALUE_FUNCTION;
    write_dispatch(writer, call->operands[0], &targets, write_target);
}

void write_frame(Writer *writer) {
    const Scope *scope = &writer->scope;
    const Routine *routine = routine_of(writer);
    const Function *function = routine->function;
    if (!routine->has_frame) {
        return;
    }
    say_in_c(writer, "%s%s_frame = model_enter(%" PRIu64 ", %u)", scope->owner, routine->name,
             routine->frame_size, routine->site);
    for (uint32_t i = 0; i < function->locals.count; i++) {
        const Type *type = function->locals.items[i].type;
        if (!routine->locals[i].is_needed || variable_home(&routine->locals[i]) != HOME_MEMORY) {
            continue;
        }
        const char *address = c_local_address(scope, i);
        say_in_c(writer, "model_declare(%s, %" PRIu64 ", OBJECT_STACK) /* %s */", address,
                 type_size(type), routine->locals[i].name);
        if (i < function->parameter_count) {
            const Cell *cell = &scope->cells->cells.items[scope->cells->local_cells[i]];
            say_in_c(writer, "%s",
                     c_store(arena_of(writer), type, address, cell_destination(scope, cell).c,
                             -(int)routine->site));
        }
    }
}

void write_subroutines(Writer *writer) {
    for (uint32_t i = 0; i < writer->subroutines.count; i++) {
        writer->scope.cells = cells_of(writer->output, writer->subroutines.items[i].routine);
        const Routine *routine = routine_of(writer);
        say_label(writer, worded(writer, "%s_start", routine->name));
        move_to_site(writer, routine->site);
        write_frame(writer);
        write_blocks(writer);
    }
    writer->comment = NULL;
    vec_each(subroutine, &writer->subroutines) {
        const char *name = plan_of(writer)->routines[subroutine->routine].name;
        Text options = {.arena = arena_of(writer)};
        for (uint32_t i = 0; i < subroutine->returns.count; i++) {
            text_printf(&options, "\n        :: %s_return == %u -> %s_return = 0; goto %s", name,
                        i + 1, name, subroutine->returns.items[i]);
        }
        say_label(writer, worded(writer, "%s_end", name));
        say_alone(writer, "if%s\n        fi", text_string(&options));
    }
}
