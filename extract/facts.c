#include "extract/facts.h"

#include "base/text.h"

uint64_t global_size(const Global *global) {
    uint64_t size = type_size(global->type);
    if (!global->initial.count) {
        return size;
    }
    const InitialValue *last = &vec_last(&global->initial);
    const Field *bits = last->field && last->field->is_bit_field ? last->field : NULL;
    uint64_t end = last->offset +
                   (bits ? (bits->bit_offset + bits->bit_width + 7U) / 8 : type_size(last->type));
    // An element of records may end in members that are given no value.
    const Record *record = global->type->kind == TYPE_RECORD ? global->type->record : NULL;
    const Field *tail = record && record->fields.count ? &vec_last(&record->fields) : NULL;
    uint64_t each = tail && tail->type->kind == TYPE_ARRAY ? type_size(tail->type->target) : 0;
    if (each && end > tail->offset) {
        end = tail->offset + (end - tail->offset + each - 1) / each * each;
    }
    return end > size ? end : size;
}

bool global_is_read_only(const Global *global) {
    return global->kind == GLOBAL_STRING ||
           type_innermost(global->type)->qualifiers & QUALIFIER_CONST;
}

bool global_is_stream(const Global *global) {
    return !global->is_defined &&
           (same_string(global->name, "stdin") || same_string(global->name, "stdout") ||
            same_string(global->name, "stderr"));
}

const char *call_argument_name(const Instruction *call, uint32_t argument) {
    const char *spelling = call->argument_spellings && argument + 1 < call->operand_count
                               ? call->argument_spellings[argument]
                               : NULL;
    return spelling ? spelling + (spelling[0] == '&') : NULL;
}

const char *call_asserted_text(const Program *program, const Function *function,
                               const Instruction *call) {
    Value value = call->operand_count > 1 ? call->operands[1] : (Value){0};
    for (const Instruction *made; (made = value_definition(function, value)) &&
                                  (made->opcode == OP_ELEMENT || made->opcode == OP_CONVERT);) {
        value = made->operands[0];
    }
    const Global *text = value.kind == VALUE_GLOBAL ? program_global(program, value.global) : NULL;
    return text && text->kind == GLOBAL_STRING ? text->initial.items[0].bytes : "";
}

bool program_makes_keys(const Program *program) {
    vec_each(function, &program->functions) {
        each_instruction(call, function) {
            const Function *callee = call->opcode == OP_CALL ? call_target(program, call) : NULL;
            if (callee && same_string(callee->name, "pthread_key_create")) {
                return true;
            }
        }
    }
    return false;
}

bool program_has_destructors(const Program *program) {
    vec_each(function, &program->functions) {
        if (function->is_defined && attribute_find(&function->attributes, "destructor")) {
            return true;
        }
    }
    return false;
}
