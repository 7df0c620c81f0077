// Names, numbers and places in memory for what the model needs, and the table of sites.
#include <string.h>

#include "base/text.h"
#include "extract/promela/plan.h"

static uint64_t take_room(uint64_t *used, uint64_t size) {
    uint64_t offset = *used;
    size = size < REGION_SIZE ? size : REGION_SIZE;
    *used += OBJECT_HEADER + (size + OBJECT_HEADER - 1) / OBJECT_HEADER * OBJECT_HEADER;
    return offset;
}

static void lay_out_globals(Plan *plan) {
    uint64_t thread_locals = plan->has_errno ? ERRNO_OFFSET + 2 * OBJECT_HEADER : OBJECT_HEADER;
    for (uint32_t i = 0; i < plan->program->globals.count; i++) {
        const Global *global = &plan->program->globals.items[i];
        Variable *variable = &plan->globals[i];
        if (!variable->is_needed) {
            continue;
        }
        variable->name = plan_name(plan, "g_", global->name ? global->name : "literal");
        if (variable_home(variable) == HOME_MEMORY) {
            variable->offset =
                take_room(global->is_thread_local ? &thread_locals : &plan->globals_size,
                          global_size(global));
            continue;
        }
        variable->number = plan->model->variable_globals.count;
        for (uint32_t element = 0; element == 0 || element < variable->length; element++) {
            vec_push(plan->arena, &plan->model->variable_globals, i);
        }
    }
    plan->thread_local_size = thread_locals - OBJECT_HEADER;
    for (uint32_t i = 0; i < plan->processes.count; i++) {
        plan->processes.items[i].arguments_offset = plan->globals_size;
        vec_each(word, &plan->options->processes.items[i].arguments) {
            plan->globals_size += (strlen(*word) / OBJECT_HEADER + 5) * OBJECT_HEADER;
        }
    }
}

static void lay_out_routine(Plan *plan, Routine *routine) {
    const Function *function = routine->function;
    routine->name = plan_name(plan, "", arena_printf(plan->arena, "%s__", function->name));
    for (uint32_t i = 0; i < function->locals.count; i++) {
        Variable *local = &routine->locals[i];
        if (!local->is_needed) {
            continue;
        }
        local->name = plan_name(plan, routine->name, function->locals.items[i].name);
        if (variable_home(local) == HOME_MEMORY) {
            local->offset =
                take_room(&routine->frame_size, type_size(function->locals.items[i].type));
            routine->has_frame = true;
        }
    }
    each_instruction(instruction, function) {
        routine->has_frame |=
            instruction->opcode == OP_ALLOCATE && routine->is_kept[instruction->index];
    }
}

static void describe_call(const Plan *plan, const Routine *routine, const Instruction *call,
                          ModelSite *site) {
    site->object = call_argument_name(call, 0);
    IndexVec targets = plan_call_targets(plan, call);
    site->unmodelled = call->operands[0].kind == VALUE_FUNCTION
                           ? NULL
                           : "a call through a pointer to a function of another type";
    vec_each(index, &targets) {
        const Function *callee = plan->routines[*index].function;
        const LibraryCall *library = plan_library_call(plan, routine, call, *index);
        CallKind kind = library ? library->kind : CALL_NOTHING;
        if (kind == CALL_UNMODELLED) {
            site->unmodelled =
                arena_printf(plan->arena, "%s`%s`",
                             callee->is_skipped ? "the unreadable function " : "", callee->name);
        } else if (kind == CALL_ASSERT_FAIL) {
            site->object = call_asserted_text(plan->program, routine->function, call);
        } else if (kind == CALL_WAIT) {
            site->mutex = call_argument_name(call, 1);
        } else if (kind == CALL_READ_LOCK) {
            site->unmodelled = "a reader-writer lock that prefers writers";
        } else if (kind == CALL_END_THREAD) {
            site->unmodelled = "ending a thread in a program with clean-up handlers";
        } else if (kind == CALL_NETWORK) {
            site->unmodelled = arena_printf(
                plan->arena, "the descriptor, kind or option given to `%s`", callee->name);
        } else if (kind == CALL_PRINT || kind == CALL_LIBC) {
            site->unmodelled =
                arena_printf(plan->arena, "the format or variable given to `%s`", callee->name);
        }
    }
}

static void add_sites(Plan *plan, Routine *routine) {
    const Function *function = routine->function;
    Model *model = plan->model;
    routine->site = model->sites.count;
    vec_push(plan->arena, &model->sites, (ModelSite){function->at, function->name});
    each_instruction(instruction, function) {
        ModelSite site = {instruction->at.file ? instruction->at : vec_last(&model->sites).at,
                          function->name, instruction->spelling};
        if (instruction->opcode == OP_CALL) {
            describe_call(plan, routine, instruction, &site);
        } else {
            site.unmodelled = plan_unmodelled(plan, instruction);
        }
        vec_push(plan->arena, &model->sites, site);
    }
}

void plan_lay_out(Plan *plan) {
    lay_out_globals(plan);
    vec_push(plan->arena, &plan->model->sites, (ModelSite){0});
    each_routine(routine, plan) {
        if (routine->is_reached) {
            lay_out_routine(plan, routine);
            add_sites(plan, routine);
        }
    }
}
