// Where steps end, and which functions have no need of Promela.
//
// An access is a step only if the static analysis or a search has shown that it may race. An
// operation that only lets other threads go on, such as an unlock, needs no step of its own.
#include "base/bits.h"
#include "base/text.h"
#include "extract/promela/plan.h"

bool plan_merges_steps(const Plan *plan) {
    return !plan->options->is_unreduced && !plan->has_tries && !plan->model->checks_cycles &&
           !plan->lessons->sets_up_late;
}

static Pause library_pause(const Plan *plan, const LibraryCall *library, bool is_visible) {
    bool is_unreduced = plan->options->is_unreduced;
    switch (library->kind) {
    case CALL_PRINT:
    case CALL_LIBC:
    case CALL_ALLOCATE:
        return is_visible ? PAUSE_MAYBE : PAUSE_NEVER;
    case CALL_UNLOCK:
    case CALL_POST:
        return is_visible || !plan_merges_steps(plan) ? PAUSE_ALWAYS : PAUSE_NEVER;
    case CALL_SLEEP:
        return is_unreduced || plan_calls(plan, CALL_CLOCK) ? PAUSE_ALWAYS : PAUSE_NEVER;
    case CALL_CREATE:
        return is_visible ? PAUSE_ALWAYS : PAUSE_NEVER;
    case CALL_DETACH:
        return plan_calls(plan, CALL_JOIN) ? PAUSE_ALWAYS : PAUSE_NEVER;
    case CALL_DESTROY:
    case CALL_SET_UP:
        return is_visible || plan->lessons->sets_up_late ? PAUSE_MAYBE : PAUSE_NEVER;
    case CALL_YIELD:
        return is_unreduced ? PAUSE_ALWAYS : PAUSE_NEVER;
    case CALL_NETWORK:
    case CALL_JOIN:
    case CALL_SIGNAL:
    case CALL_BROADCAST:
        return PAUSE_MAYBE;
    case CALL_CLOCK:
    case CALL_EXIT:
        return PAUSE_ALWAYS;
    default:
        return library->kind > CALL_SET_UP ? PAUSE_ALWAYS : PAUSE_NEVER;
    }
}

Pause plan_pause(const Plan *plan, const Routine *routine, const Instruction *instruction) {
    if (!routine->is_kept[instruction->index] || plan_unmodelled(plan, instruction)) {
        return PAUSE_NEVER;
    }
    bool is_visible = plan->is_site_visible[site_of(routine, instruction)];
    if (instruction->opcode == OP_CALL) {
        if (instruction->operands[0].kind != VALUE_FUNCTION) {
            return PAUSE_MAYBE;
        }
        const LibraryCall *library = plan_named_library_call(plan, routine, instruction);
        const Variable *handle = library && library->kind == CALL_CREATE
                                     ? plan_place(plan, routine, instruction->operands[1]).variable
                                     : NULL;
        return library ? library_pause(plan, library, is_visible || (handle && handle->is_visible))
                       : PAUSE_NEVER;
    }
    if (!opcode_is_access(instruction->opcode)) {
        return PAUSE_NEVER;
    }
    const Variable *variable = plan_place(plan, routine, instruction->operands[0]).variable;
    bool is_step =
        instruction->order != ORDER_PLAIN || (variable ? variable->is_visible : is_visible);
    return is_step ? PAUSE_MAYBE : PAUSE_NEVER;
}

bool plan_calls_promela(const Plan *plan, const Routine *routine, const Instruction *instruction) {
    if (instruction->opcode != OP_CALL) {
        return false;
    }
    IndexVec targets = plan_call_targets(plan, instruction);
    vec_each(index, &targets) {
        const LibraryCall *library = plan_library_call(plan, routine, instruction, *index);
        if (library ? library->kind == CALL_ONCE : !plan->routines[*index].runs_in_c) {
            return true;
        }
    }
    return false;
}

static bool search_calls(const Plan *plan, const Routine *from, const Routine *wanted,
                         uint64_t *seen) {
    vec_each(index, &from->callees) {
        if (bits_has(seen, *index)) {
            continue;
        }
        bits_add(seen, *index);
        if (&plan->routines[*index] == wanted ||
            search_calls(plan, &plan->routines[*index], wanted, seen)) {
            return true;
        }
    }
    return false;
}

bool plan_can_call(const Plan *plan, const Routine *caller, const Routine *callee) {
    return search_calls(plan, caller, callee,
                        bits_create(plan->arena, plan->program->functions.count));
}

static bool is_suspect(const Plan *plan, const Instruction *instruction) {
    vec_each(suspect, &plan->options->suspects) {
        if (instruction->at.file && location_compare(suspect, &instruction->at) == 0 &&
            suspect->end_column == instruction->at.end_column) {
            return true;
        }
    }
    return false;
}

static bool calls_network(const Plan *plan, const Routine *routine, const Instruction *call) {
    IndexVec targets = call->opcode == OP_CALL ? plan_call_targets(plan, call) : (IndexVec){0};
    vec_each(target, &targets) {
        const LibraryCall *library = plan_library_call(plan, routine, call, *target);
        if (library && library->kind == CALL_NETWORK) {
            return true;
        }
    }
    return false;
}

static void find_visible_sites(Plan *plan, const Routine *routine) {
    each_instruction(instruction, routine->function) {
        uint32_t site = site_of(routine, instruction);
        bool is_access = opcode_is_access(instruction->opcode);
        if (!routine->is_kept[instruction->index] ||
            (!is_access && instruction->opcode != OP_CALL && instruction->opcode != OP_VA_ARG &&
             instruction->opcode != OP_VA_START && instruction->opcode != OP_VA_COPY)) {
            continue;
        }
        bool is_visible =
            plan->options->is_unreduced
                ? !is_access || is_instrumented(plan, routine, instruction->operands[0])
                : is_suspect(plan, instruction);
        is_visible |= plan->model->checks_cycles && calls_network(plan, routine, instruction);
        plan->is_site_visible[site] =
            is_visible || int_map_get(&plan->lessons->racing_sites, site, NULL);
        Variable *variable = plan_accessed_variable(plan, routine, instruction);
        Variable *handle = instruction->opcode == OP_CALL && instruction->operand_count > 1
                               ? plan_place(plan, routine, instruction->operands[1]).variable
                               : NULL;
        if (handle) {
            handle->is_written = true;
        }
        if (variable && variable->is_global) {
            variable->is_visible |= is_visible;
            variable->is_written |= instruction->opcode != OP_LOAD;
            variable->has_plain_access |= instruction->order == ORDER_PLAIN;
            variable->has_atomic_access |= instruction->order != ORDER_PLAIN;
        }
    }
}

static bool is_promela_call(const Plan *plan, const Routine *routine, const Instruction *call) {
    if (call->operands[0].kind != VALUE_FUNCTION) {
        return true;
    }
    const LibraryCall *library = plan_named_library_call(plan, routine, call);
    if (!library || library->kind == CALL_ASSERT_FAIL || library->kind == CALL_ABORT) {
        return false;
    }
    return library->kind >= CALL_CLOCK ||
           (library->kind == CALL_ALLOCATE && plan->options->fails_allocations);
}

static void weigh_routine(const Plan *plan, Routine *routine) {
    routine->can_run_in_c = !routine->is_main;
    routine->runs_in_c = routine->has_frame || plan_can_call(plan, routine, routine);
    each_instruction(instruction, routine->function) {
        routine->can_run_in_c &=
            !int_map_get(&plan->lessons->waiting_loops, site_of(routine, instruction), NULL);
        if (!routine->is_kept[instruction->index]) {
            continue;
        }
        const Variable *variable = plan_accessed_variable(plan, routine, instruction);
        routine->can_run_in_c &=
            plan_pause(plan, routine, instruction) == PAUSE_NEVER &&
            !(variable && variable->is_global) &&
            !(instruction->opcode == OP_CALL && is_promela_call(plan, routine, instruction));
        routine->runs_in_c |= !plan_is_native(plan, routine, instruction);
    }
}

// A function that needs C at all runs there whole, if it can: that is faster, and its locals are
// not in the state.
static void find_c_routines(Plan *plan) {
    each_routine(routine, plan) {
        if (routine->is_reached) {
            weigh_routine(plan, routine);
        }
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        each_routine(routine, plan) {
            vec_each(index, &routine->callees) {
                has_changed |= routine->can_run_in_c && !plan->routines[*index].can_run_in_c;
                routine->can_run_in_c &= plan->routines[*index].can_run_in_c;
            }
        }
    }
    each_routine(routine, plan) {
        routine->runs_in_c &= routine->can_run_in_c;
    }
}

void plan_find_steps(Plan *plan) {
    plan->is_site_visible = arena_array(plan->arena, bool, plan->model->sites.count);
    each_routine(routine, plan) {
        if (routine->is_reached) {
            find_visible_sites(plan, routine);
        }
    }
    for (uint32_t i = 0; i < plan->program->globals.count; i++) {
        Variable *variable = &plan->globals[i];
        variable->is_visible |= variable->is_observed ||
                                (variable->has_plain_access && variable->has_atomic_access) ||
                                int_map_get(&plan->lessons->racing_globals, i, NULL);
    }
    find_c_routines(plan);
}
