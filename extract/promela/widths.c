// Which values fit Promela's `int`. Those of 64-bit types do if they are only ever copies of small
// numbers, as a thread's handle is, or an `int` that is passed as a `void *`.
#include "base/text.h"
#include "extract/promela/plan.h"

typedef struct {
    Plan *plan;
    bool has_changed;
} Widener;

static bool is_small(const Type *type) {
    return type_is_integer(type) && type_size(type) <= sizeof(int32_t);
}

static bool is_word(const Type *type) {
    return type->kind == TYPE_POINTER || type_is_integer(type);
}

bool value_is_narrow(const Routine *routine, Value value) {
    if (value.kind == VALUE_TEMP) {
        return !routine->is_temp_wide[value.temp.index];
    }
    return value.kind == VALUE_INTEGER &&
           (is_small(value.type) || value.integer == (int32_t)value.integer);
}

// An `unsigned` is held as the `int` of the same bits, which is not its value in a wider type.
static bool stays_narrow(const Routine *routine, Value value) {
    bool is_unsigned_int = value.type->kind == TYPE_INTEGER && !value.type->is_signed &&
                           value.type->size == sizeof(int32_t);
    return value_is_narrow(routine, value) && !is_unsigned_int;
}

static bool is_beyond_model(const Type *type) {
    return type && (type->kind == TYPE_COMPLEX || type->kind == TYPE_VECTOR ||
                    (type_is_arithmetic(type) && type_size(type) > sizeof(int64_t)));
}

const char *plan_unmodelled(const Plan *plan, const Instruction *instruction) {
    if (instruction->opcode == OP_UNKNOWN) {
        return instruction->spelling ? instruction->spelling : "this construct";
    }
    const Type *odd = is_beyond_model(instruction->result.type) ? instruction->result.type : NULL;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        odd = is_beyond_model(instruction->operands[i].type) ? instruction->operands[i].type : odd;
    }
    if (odd && instruction->opcode != OP_CALL) {
        return arena_printf(plan->arena, "the type `%s`", type_spelling(plan->arena, odd));
    }
    bool is_atomic = opcode_is_access(instruction->opcode) && instruction->order != ORDER_PLAIN;
    bool is_odd_update = instruction->opcode == OP_ATOMIC_UPDATE &&
                         instruction->operation != OPERATOR_EXCHANGE && !is_word(instruction->type);
    return is_atomic && (instruction->type->kind == TYPE_RECORD || is_odd_update)
               ? arena_printf(plan->arena, "an atomic `%s`",
                              type_spelling(plan->arena, instruction->type))
               : NULL;
}

bool plan_is_native(const Plan *plan, const Routine *routine, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    if (opcode_is_access(opcode) || opcode == OP_ELEMENT) {
        Place place = plan_place(plan, routine, instruction->operands[0]);
        return place.variable && variable_home(place.variable) == HOME_NATIVE &&
               (opcode != OP_ELEMENT || value_is_narrow(routine, instruction->operands[1]));
    }
    if (opcode != OP_CONVERT && opcode != OP_UNARY && opcode != OP_BINARY) {
        return opcode_is_terminator(opcode) || opcode == OP_CALL || opcode == OP_UNKNOWN;
    }
    bool is_native = value_is_narrow(routine, instruction->result) &&
                     (!is_division(instruction) || instruction->result.type->is_signed);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        is_native &= value_is_narrow(routine, instruction->operands[i]);
    }
    return is_native;
}

static void widen(Widener *widener, bool *is_wide, bool if_so) {
    widener->has_changed |= if_so && !*is_wide;
    *is_wide |= if_so;
}

static void store_into(Widener *widener, Variable *variable, const Routine *routine, Value value) {
    widen(widener, &variable->is_wide,
          !is_small(variable->element) && !stays_narrow(routine, value));
}

static void pass_arguments(Widener *widener, const Routine *caller, const Routine *callee,
                           const Value *arguments, uint32_t count) {
    for (uint32_t i = 0; i < count && i < callee->function->parameter_count; i++) {
        if (callee->locals[i].is_needed) {
            store_into(widener, &callee->locals[i], caller, arguments[i]);
        }
    }
}

// Returns whether the result may be wide.
static bool take_call(Widener *widener, const Routine *routine, const Instruction *call) {
    const Plan *plan = widener->plan;
    IndexVec targets = plan_call_targets(plan, call);
    bool is_wide = false;
    vec_each(index, &targets) {
        const LibraryCall *library = plan_library_call(plan, routine, call, *index);
        if (!library) {
            const Routine *callee = &plan->routines[*index];
            pass_arguments(widener, routine, callee, call->operands + 1, call->operand_count - 1);
            is_wide |= callee->is_result_wide;
            continue;
        }
        is_wide |= call_runs_in_c(library->kind) || library->kind == CALL_NETWORK;
        int argument = library_call_argument(library, ROLE_THREAD_ARGUMENT);
        IndexVec entries =
            argument < 0 ? (IndexVec){0} : plan_targets(plan, call->operands[argument], 1);
        vec_each(entry, &entries) {
            pass_arguments(widener, routine, &plan->routines[*entry], call->operands + argument + 1,
                           1);
        }
    }
    return is_wide;
}

// Returns whether the result may be wide, if its type can be.
static bool take_instruction(Widener *widener, Routine *routine, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    if (opcode == OP_CALL) {
        return take_call(widener, routine, instruction);
    }
    if (opcode == OP_RETURN && instruction->operand_count && routine->is_result_needed) {
        widen(widener, &routine->is_result_wide,
              !value_is_narrow(routine, instruction->operands[0]));
    }
    if (opcode == OP_CONVERT) {
        return !stays_narrow(routine, instruction->operands[0]);
    }
    if (!opcode_is_access(opcode) && opcode != OP_ELEMENT) {
        return true;
    }
    Variable *variable = plan_place(widener->plan, routine, instruction->operands[0]).variable;
    if (variable && opcode == OP_STORE) {
        store_into(widener, variable, routine, instruction->operands[1]);
    } else if (variable && (opcode == OP_ATOMIC_UPDATE || opcode == OP_COMPARE_EXCHANGE)) {
        widen(widener, &variable->is_wide, !is_small(variable->element));
    }
    if (variable && !variable->is_global && instruction->order != ORDER_PLAIN) {
        variable->is_direct = false;
        widener->has_changed = true;
    }
    return !variable || variable->is_wide;
}

static void take_routine(Widener *widener, Routine *routine) {
    const Function *function = routine->function;
    for (uint32_t i = 0; i < function->locals.count; i++) {
        Variable *local = &routine->locals[i];
        bool is_from_outside = routine->is_main && i < function->parameter_count;
        widen(widener, &local->is_wide,
              !is_word(local->element) || (is_from_outside && !is_small(local->element)));
    }
    each_instruction(instruction, function) {
        bool is_wide =
            routine->is_kept[instruction->index] && take_instruction(widener, routine, instruction);
        const Type *type = instruction->result.type;
        if (instruction->result.kind == VALUE_TEMP && !is_small(type)) {
            widen(widener, &routine->is_temp_wide[instruction->result.temp.index],
                  is_wide || !is_word(type));
        }
    }
}

void plan_find_widths(Plan *plan) {
    Widener widener = {plan, true};
    for (uint32_t i = 0; i < plan->program->globals.count; i++) {
        Variable *variable = &plan->globals[i];
        variable->is_wide = !is_word(variable->element);
        vec_each(initial, &plan->program->globals.items[i].initial) {
            if (!initial->bytes) {
                store_into(&widener, variable, plan->processes.items[0].main, initial->value);
            }
        }
    }
    for (widener.has_changed = true; widener.has_changed;) {
        widener.has_changed = false;
        each_routine(routine, plan) {
            if (routine->is_reached) {
                take_routine(&widener, routine);
            }
        }
    }
}
