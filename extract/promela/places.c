// What addresses stand for: variables that can be Promela's own, and locks that can be named.
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "extract/promela/plan.h"

enum {
    LONGEST_NATIVE_ARRAY = 32,
    LONGEST_NAME = 48,
};

static Variable *variable_at(const Plan *plan, const Routine *routine, Value address) {
    return address.kind == VALUE_LOCAL    ? &routine->locals[address.local.index]
           : address.kind == VALUE_GLOBAL ? &plan->globals[address.global.index]
                                          : NULL;
}

static Place place_if_direct(const Plan *plan, const Routine *routine, Value address) {
    const Instruction *element = value_definition(routine->function, address);
    if (element && element->opcode == OP_ELEMENT) {
        return (Place){variable_at(plan, routine, element->operands[0]), address};
    }
    return (Place){variable_at(plan, routine, address)};
}

Place plan_place(const Plan *plan, const Routine *routine, Value address) {
    Place place = place_if_direct(plan, routine, address);
    return place.variable && variable_home(place.variable) != HOME_MEMORY ? place : (Place){0};
}

Variable *plan_accessed_variable(const Plan *plan, const Routine *routine,
                                 const Instruction *instruction) {
    return opcode_is_access(instruction->opcode)
               ? plan_place(plan, routine, instruction->operands[0]).variable
               : NULL;
}

Home variable_home(const Variable *variable) {
    if (!variable->is_direct || !variable->is_wide) {
        return variable->is_direct ? HOME_NATIVE : HOME_MEMORY;
    }
    return variable->is_global || variable->length ? HOME_MEMORY : HOME_WIDE;
}

static bool fits_a_word(const Type *type) {
    return (type_is_integer(type) || type->kind == TYPE_POINTER || type->kind == TYPE_FLOAT) &&
           type_size(type) <= sizeof(int64_t);
}

static void begin_variable(Variable *variable, const Type *type) {
    bool is_array = type->kind == TYPE_ARRAY;
    const Type *element = is_array ? type->target : type;
    variable->length = is_array ? (uint32_t)type->length : 0;
    variable->element = element;
    // A record may be accessed as one integer, as an atomic_flag is.
    variable->is_direct = (fits_a_word(element) || (!is_array && type->kind == TYPE_RECORD)) &&
                          (!is_array || (type->length_kind == LENGTH_FIXED && type->length > 0 &&
                                         type->length <= LONGEST_NATIVE_ARRAY));
}

static bool is_accessed_as(Variable *variable, const Type *type) {
    const Type *own = variable->element;
    if (!fits_a_word(type) || type_size(type) != type_size(own)) {
        return false;
    }
    if (own->kind == TYPE_RECORD) {
        variable->element = type;
        return true;
    }
    return own->kind == TYPE_FLOAT || type->kind == TYPE_FLOAT
               ? own->kind == type->kind
               : own->is_signed == type->is_signed || type_size(own) == sizeof(int64_t);
}

static bool receives_handle(const Plan *plan, const Instruction *call, uint32_t operand) {
    if (call->opcode != OP_CALL || operand == 0 || call->operands[0].kind != VALUE_FUNCTION) {
        return false;
    }
    const LibraryCall *library = plan->routines[call->operands[0].function.index].library;
    return library && library_call_role(library, operand - 1) == ROLE_HANDLE;
}

static bool keeps_direct(const Plan *plan, const Instruction *use, uint32_t operand, Place place) {
    Variable *variable = place.variable;
    bool is_whole_array = variable->length && place.index.kind == VALUE_NONE;
    if (use->opcode == OP_ZERO) {
        uint64_t size = type_size(variable->element) * (is_whole_array ? variable->length : 1);
        return !variable->is_global && type_size(use->type) == size;
    }
    if (is_whole_array) {
        return use->opcode == OP_ELEMENT && operand == 0 &&
               type_size(use->result.type->target) == type_size(variable->element);
    }
    if (receives_handle(plan, use, operand)) {
        return variable->element->kind != TYPE_RECORD;
    }
    return opcode_is_access(use->opcode) && operand == 0 && !use->field &&
           !variable->length == (place.index.kind == VALUE_NONE) &&
           is_accessed_as(variable, use->type);
}

static void check_uses(Plan *plan, Routine *routine) {
    const Function *function = routine->function;
    for (uint32_t i = 0; i < function->locals.count; i++) {
        begin_variable(&routine->locals[i], function->locals.items[i].type);
    }
    each_instruction(use, function) {
        for (uint32_t i = 0; i < use->operand_count; i++) {
            Place place = place_if_direct(plan, routine, use->operands[i]);
            if (place.variable && place.variable->is_direct) {
                place.variable->is_direct = keeps_direct(plan, use, i, place);
            }
        }
    }
    for (uint32_t i = 0; i < function->locals.count; i++) {
        routine->locals[i].is_direct &= function->locals.items[i].type->kind != TYPE_RECORD;
    }
}

void plan_find_direct_variables(Plan *plan) {
    const Program *program = plan->program;
    for (uint32_t i = 0; i < program->globals.count; i++) {
        const Global *global = &program->globals.items[i];
        begin_variable(&plan->globals[i], global->type);
        plan->globals[i].is_global = true;
        plan->globals[i].is_direct &=
            global->is_defined && !global->is_thread_local && global->kind != GLOBAL_STRING;
    }
    vec_each(global, &program->globals) {
        Variable *own = &plan->globals[global - program->globals.items];
        vec_each(initial, &global->initial) {
            own->is_direct &= !initial->bytes && initial->type->size == type_size(own->element) &&
                              !(initial->field && initial->field->is_bit_field);
            if (initial->value.kind == VALUE_GLOBAL) {
                plan->globals[initial->value.global.index].is_direct = false;
            }
        }
    }
    each_routine(routine, plan) {
        check_uses(plan, routine);
    }
    for (uint32_t i = 0; i < program->globals.count; i++) {
        plan->globals[i].is_direct &= plan->globals[i].element->kind != TYPE_RECORD;
    }
}

// Follows the address to its base, adding up the offsets as long as they are constant.
static Value find_base(const Function *function, Value address, int64_t *offset,
                       bool *is_constant) {
    for (const Instruction *step; (step = value_definition(function, address));) {
        bool is_indexed = step->opcode == OP_ELEMENT || step->opcode == OP_OFFSET;
        if (step->opcode == OP_FIELD) {
            *offset += (int64_t)step->field->offset;
        } else if (is_indexed && step->operands[1].kind == VALUE_INTEGER) {
            *offset += (int64_t)((uint64_t)step->operands[1].integer *
                                 type_size(step->result.type->target) % INT32_MAX);
        } else if (is_indexed) {
            *is_constant = false;
        } else if (step->opcode != OP_CONVERT || step->operands[0].type->kind != TYPE_POINTER) {
            return (Value){0};
        }
        address = step->operands[0];
    }
    return address;
}

Value address_root(const Function *function, Value address) {
    int64_t offset = 0;
    bool is_constant = true;
    return find_base(function, address, &offset, &is_constant);
}

bool is_instrumented(const Plan *plan, const Routine *routine, Value address) {
    Value root = address_root(routine->function, address);
    if (root.kind == VALUE_GLOBAL) {
        return !global_is_read_only(program_global(plan->program, root.global));
    }
    return root.kind != VALUE_LOCAL ||
           function_local(routine->function, root.local)->is_address_taken;
}

int plan_sync_object(Plan *plan, const Routine *routine, Value address, Role role,
                     const char *spelling) {
    int64_t offset = 0;
    bool is_constant = true;
    Value base = find_base(routine->function, address, &offset, &is_constant);
    if (base.kind != VALUE_GLOBAL || !is_constant) {
        return -1;
    }
    const Global *global = program_global(plan->program, base.global);
    if (global->is_thread_local || (uint64_t)offset >= type_size(global->type)) {
        return -1;
    }
    vec_each(known, &plan->sync_objects) {
        if (known->global == base.global.index && known->offset == (uint64_t)offset) {
            return (int)(known - plan->sync_objects.items);
        }
    }
    const char *name = plan_name(plan, "sync_", spelling ? spelling : global->name);
    vec_push(plan->arena, &plan->sync_objects,
             (SyncObject){base.global.index, (uint64_t)offset, name, role});
    return (int)plan->sync_objects.count - 1;
}

const char *plan_name(Plan *plan, const char *prefix, const char *name) {
    Text text = {.arena = plan->arena};
    text_add(&text, prefix);
    size_t start = text.length;
    bool has_gap = false;
    for (const char *next = name ? name : ""; *next && text.length < start + LONGEST_NAME; next++) {
        bool is_kept =
            (unsigned char)*next < 128 && (isalnum(*next) || (*next == '_' && text.length > start));
        if (is_kept && has_gap && text.length > start) {
            text_add_char(&text, '_');
        }
        text_add_bytes(&text, next, is_kept);
        has_gap = !is_kept;
    }
    text_add(&text, text.length > start ? "" : "unnamed");
    const char *unique = text_string(&text);
    for (uint32_t taken = plan->names.count, ordinal = 2;
         intern_string(plan->arena, &plan->names, unique) < taken; ordinal++) {
        unique = arena_printf(plan->arena, "%s_%u", text_string(&text), ordinal);
    }
    return unique;
}
