// What the model needs of the program: the functions that can run, and the values that can matter.
// A value that is only printed or slept for does not, though the accesses that fetch it do.
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "extract/promela/plan.h"

typedef struct {
    Plan *plan;
    bool has_changed;
} Finder;

static void raise_flag(Finder *finder, bool *flag) {
    finder->has_changed |= !*flag;
    *flag = true;
}

static bool takes(const Function *function, uint32_t argument_count) {
    const Type *type = function->type;
    uint32_t count = function->is_defined ? function->parameter_count : type->parameters.count;
    return count == argument_count || (count == 0 && argument_count == 1 && function->is_defined) ||
           (count < argument_count && type->is_variadic);
}

IndexVec plan_targets(const Plan *plan, Value callee, uint32_t argument_count) {
    IndexVec targets = {0};
    if (callee.kind == VALUE_FUNCTION) {
        vec_push(plan->arena, &targets, callee.function.index);
        return targets;
    }
    vec_each(index, &plan->pointed_to) {
        if (takes(plan->routines[*index].function, argument_count)) {
            vec_push(plan->arena, &targets, *index);
        }
    }
    return targets;
}

IndexVec plan_call_targets(const Plan *plan, const Instruction *call) {
    if (call->operands[0].kind == VALUE_FUNCTION) {
        return (IndexVec){&call->operands[0].function.index, 1};
    }
    return plan_targets(plan, call->operands[0], call->operand_count - 1);
}

static bool is_used(const Function *function, const Instruction *definition) {
    if (definition->result.kind != VALUE_TEMP) {
        return false;
    }
    each_instruction(use, function) {
        for (uint32_t i = 0; use->index > definition->index && i < use->operand_count; i++) {
            if (value_definition(function, use->operands[i]) == definition) {
                return true;
            }
        }
    }
    return false;
}

static bool prints_only_constants(const Plan *plan, const Routine *routine, const Instruction *call,
                                  const LibraryCall *library) {
    for (uint32_t i = 1; i < call->operand_count; i++) {
        Value root = address_root(routine->function, call->operands[i]);
        if (call->operands[i].type->kind == TYPE_POINTER &&
            library_call_role(library, i - 1) != ROLE_IGNORED &&
            (root.kind != VALUE_GLOBAL ||
             program_global(plan->program, root.global)->kind != GLOBAL_STRING)) {
            return false;
        }
    }
    return !is_used(routine->function, call);
}

const LibraryCall *plan_library_call(const Plan *plan, const Routine *routine,
                                     const Instruction *call, uint32_t target) {
    const LibraryCall *library = plan->routines[target].library;
    if (!library) {
        return NULL;
    }
    const Type *type = plan->routines[target].function->type;
    if (call->operand_count <= strlen(library->roles) ||
        call->operand_count <= type->parameters.count) {
        return &call_without_model;
    }
    // As in `srand(time(NULL))`.
    bool is_idle_reading = library->kind == CALL_CLOCK && call->operand_count == 2 &&
                           is_null(call->operands[1]) && !is_result_needed(routine, call);
    bool is_silent =
        is_idle_reading ||
        (library->kind == CALL_UNMODELLED &&
         is_mere_question(plan->routines[target].function->name) &&
         !is_result_needed(routine, call)) ||
        (library->kind == CALL_PRINT && prints_only_constants(plan, routine, call, library));
    return is_silent ? &call_of_nothing : library;
}

const LibraryCall *plan_named_library_call(const Plan *plan, const Routine *routine,
                                           const Instruction *instruction) {
    return instruction->opcode == OP_CALL && instruction->operands[0].kind == VALUE_FUNCTION
               ? plan_library_call(plan, routine, instruction,
                                   instruction->operands[0].function.index)
               : NULL;
}

Value random_range(const Routine *routine, const Instruction *call) {
    const Function *function = routine->function;
    const Instruction *drawn = call;
    for (;;) {
        const Instruction *user = NULL;
        each_instruction(use, function) {
            for (uint32_t i = 0; i < use->operand_count; i++) {
                if (value_definition(function, use->operands[i]) == drawn && (user || i > 0)) {
                    return (Value){0};
                }
                user = value_definition(function, use->operands[i]) == drawn ? use : user;
            }
        }
        if (user && is_division(user) && user->operation == OPERATOR_REMAINDER) {
            return user->operands[1];
        }
        if (!user || user->opcode != OP_CONVERT || !type_is_integer(user->result.type) ||
            user->result.type->size < sizeof(int)) {
            return (Value){0};
        }
        drawn = user;
    }
}

static bool needs_role(Plan *plan, const Routine *routine, const Instruction *call,
                       const LibraryCall *library, uint32_t argument) {
    Role role = library_call_role(library, argument);
    switch (role) {
    case ROLE_IGNORED:
        return false;
    case ROLE_MUTEX:
    case ROLE_RWLOCK:
    case ROLE_SYNC:
        return plan_sync_object(plan, routine, call->operands[argument + 1], role,
                                call->argument_spellings ? call->argument_spellings[argument]
                                                         : NULL) < 0;
    case ROLE_ROUTINE:
        return call->operands[argument + 1].kind != VALUE_FUNCTION;
    case ROLE_THREAD_ARGUMENT: {
        IndexVec entries = plan_targets(plan, call->operands[argument], 1);
        vec_each(index, &entries) {
            const Routine *entry = &plan->routines[*index];
            if (entry->function->parameter_count && entry->locals[0].is_needed) {
                return true;
            }
        }
        return false;
    }
    case ROLE_THREAD_RESULT:
        return plan->needs_thread_results;
    case ROLE_DEADLINE:
    case ROLE_DURATION:
    case ROLE_SECONDS:
    case ROLE_MICROSECONDS:
        return plan_calls(plan, CALL_CLOCK);
    default:
        return true;
    }
}

bool plan_needs_operand(Plan *plan, const Routine *routine, const Instruction *instruction,
                        uint32_t operand) {
    if (instruction->opcode == OP_RETURN) {
        return routine->is_result_needed;
    }
    if (instruction->opcode != OP_CALL) {
        return !plan_unmodelled(plan, instruction);
    }
    if (operand == 0) {
        return instruction->operands[0].kind != VALUE_FUNCTION;
    }
    IndexVec targets = plan_call_targets(plan, instruction);
    bool is_needed = false;
    vec_each(index, &targets) {
        const Routine *callee = &plan->routines[*index];
        const LibraryCall *library = plan_library_call(plan, routine, instruction, *index);
        if (library) {
            is_needed |= needs_role(plan, routine, instruction, library, operand - 1);
        } else {
            is_needed |= operand <= callee->function->parameter_count
                             ? callee->locals[operand - 1].is_needed
                             : callee->function->type->is_variadic;
        }
    }
    return is_needed;
}

static void need_value(Finder *finder, Routine *routine, Value value) {
    Plan *plan = finder->plan;
    if (value.kind == VALUE_TEMP && routine) {
        raise_flag(finder, &routine->is_temp_needed[value.temp.index]);
    } else if (value.kind == VALUE_LOCAL && routine) {
        raise_flag(finder, &routine->locals[value.local.index].is_needed);
    } else if (value.kind == VALUE_GLOBAL) {
        raise_flag(finder, &plan->globals[value.global.index].is_needed);
    } else if (value.kind == VALUE_FUNCTION &&
               !plan->routines[value.function.index].is_pointed_to) {
        raise_flag(finder, &plan->routines[value.function.index].is_pointed_to);
        vec_push(plan->arena, &plan->pointed_to, value.function.index);
    }
}

static void reach(Finder *finder, Routine *caller, uint32_t index) {
    Routine *callee = &finder->plan->routines[index];
    if (callee->library) {
        return;
    }
    raise_flag(finder, &callee->is_reached);
    if (!caller) {
        return;
    }
    vec_each(known, &caller->callees) {
        if (*known == index) {
            return;
        }
    }
    vec_push(finder->plan->arena, &caller->callees, index);
}

static void reach_routine_argument(Finder *finder, Routine *routine, Value pointer, bool is_entry) {
    Plan *plan = finder->plan;
    IndexVec targets = plan_targets(plan, pointer, is_entry);
    vec_each(index, &targets) {
        Routine *target = &plan->routines[*index];
        reach(finder, is_entry ? NULL : routine, *index);
        target->is_entry |= is_entry && !target->library;
        if (is_entry && plan->needs_thread_results) {
            raise_flag(finder, &target->is_result_needed);
        }
    }
}

static bool may_be_sigpipe(const Instruction *call, uint32_t operand) {
    return operand < call->operand_count && (call->operands[operand].kind != VALUE_INTEGER ||
                                             call->operands[operand].integer == SIGPIPE);
}

static void note_network_habits(Process *process, const Instruction *call, const char *name) {
    bool is_signal = same_string(name, "signal") || ends_with(name, "_sysv_signal");
    bool is_default = is_signal && call->operand_count > 2 && is_null(call->operands[2]);
    process->handles_sigpipe |=
        (is_signal || same_string(name, "sigaction")) && may_be_sigpipe(call, 1) && !is_default;
    process->masks_signals |=
        same_string(name, "pthread_sigmask") || same_string(name, "sigprocmask");
    process->has_sigpipe_in_a_set |= same_string(name, "sigfillset") ||
                                     (same_string(name, "sigaddset") && may_be_sigpipe(call, 2));
    process->listens |= same_string(name, "bind") || same_string(name, "listen");
}

static void take_library_call(Finder *finder, Routine *routine, const Instruction *call,
                              const LibraryCall *library, const char *name) {
    Plan *plan = finder->plan;
    finder->has_changed |= !plan_calls(plan, library->kind);
    plan->called_kinds |= (uint64_t)1 << library->kind;
    plan->has_errno |= same_string(name, "__errno_location");
    const char *bound = library_call_bound(name);
    if (bound && !strings_contain(&plan->call_bounds, bound)) {
        vec_push(plan->arena, &plan->call_bounds, bound);
        vec_sort(&plan->call_bounds, compare_strings);
    }
    plan->has_polling |=
        library->kind == CALL_SLEEP || library->kind == CALL_YIELD || call_is_timed(library);
    plan->has_cleanups |= same_string(name, "__pthread_register_cancel");
    note_network_habits(&plan->processes.items[routine->process], call, name);
    plan->has_tries |= library->is_try || (library->kind != CALL_WAIT && call_is_timed(library));
    for (uint32_t i = 0; library->roles[i]; i++) {
        Value argument = call->operands[i + 1];
        if (library->roles[i] == ROLE_ROUTINE) {
            reach_routine_argument(finder, routine, argument, library->kind == CALL_CREATE);
        } else if (library->roles[i] == ROLE_RESULT_PLACE && !is_null(argument)) {
            raise_flag(finder, &plan->needs_thread_results);
        } else if (role_is_sync((Role)library->roles[i])) {
            plan->has_loose_sync |= needs_role(plan, routine, call, library, i);
        }
    }
}

static void take_call(Finder *finder, Routine *routine, const Instruction *call) {
    Plan *plan = finder->plan;
    IndexVec targets = plan_call_targets(plan, call);
    vec_each(index, &targets) {
        Routine *callee = &plan->routines[*index];
        const LibraryCall *library = plan_library_call(plan, routine, call, *index);
        if (library) {
            take_library_call(finder, routine, call, library, callee->function->name);
            continue;
        }
        reach(finder, routine, *index);
        if (is_result_needed(routine, call)) {
            raise_flag(finder, &callee->is_result_needed);
        }
    }
}

static bool has_effect(const Plan *plan, const Routine *routine, const Instruction *instruction) {
    if (!opcode_is_access(instruction->opcode)) {
        return instruction->opcode >= OP_CALL
                   ? instruction->opcode != OP_FENCE && instruction->opcode != OP_VA_END
                   : may_divide_badly(instruction);
    }
    Value address = instruction->operands[0];
    bool is_load = instruction->opcode == OP_LOAD;
    if (address.kind == VALUE_GLOBAL) {
        return !is_load || program_global(plan->program, address.global)->is_defined;
    }
    if (address.kind != VALUE_LOCAL || instruction->order != ORDER_PLAIN) {
        return true;
    }
    const Variable *local = &routine->locals[address.local.index];
    return is_load ? !local->is_direct : local->is_needed;
}

// Backwards, so that one round settles most of a function.
static void take_routine(Finder *finder, Routine *routine) {
    const Function *function = routine->function;
    for (uint32_t i = function->blocks.count; i--;) {
        const Block *block = &function->blocks.items[i];
        for (uint32_t position = block->instructions.count; position--;) {
            const Instruction *instruction = &block->instructions.items[position];
            if (!is_result_needed(routine, instruction) &&
                !has_effect(finder->plan, routine, instruction)) {
                continue;
            }
            raise_flag(finder, &routine->is_kept[instruction->index]);
            if (instruction->opcode == OP_CALL) {
                take_call(finder, routine, instruction);
            }
            for (uint32_t operand = 0; operand < instruction->operand_count; operand++) {
                if (plan_needs_operand(finder->plan, routine, instruction, operand)) {
                    need_value(finder, routine, instruction->operands[operand]);
                }
            }
        }
    }
}

static bool may_print_errno(const Global *global) {
    return global->kind == GLOBAL_STRING && strstr(global->initial.items[0].bytes, "%m");
}

void plan_find_needs(Plan *plan) {
    Finder finder = {plan, true};
    vec_each(process, &plan->processes) {
        process->main->is_reached = true;
        vec_each(index, &process->constructors) {
            reach(&finder, NULL, *index);
        }
        if (process->thread_ending) {
            process->thread_ending->is_reached = true;
        }
    }
    while (finder.has_changed) {
        finder.has_changed = false;
        each_routine(routine, plan) {
            if (routine->is_reached) {
                take_routine(&finder, routine);
            }
        }
        for (uint32_t i = 0; i < plan->program->globals.count; i++) {
            const Global *global = &plan->program->globals.items[i];
            plan->has_errno |= plan->globals[i].is_needed && may_print_errno(global);
            for (uint32_t j = 0; plan->globals[i].is_needed && j < global->initial.count; j++) {
                need_value(&finder, NULL, global->initial.items[j].value);
            }
        }
    }
}
