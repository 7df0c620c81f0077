#include "analyzer/front/lower/fold.h"

#include <string.h>

#include "analyzer/front/integers.h"

Value integer_value(const Type *type, int64_t number) {
    if (type->kind == TYPE_BOOL) {
        number = number != 0;
    } else if (type->size < sizeof number) {
        number = integer_wrap(number, 8 * (unsigned)type->size, type->is_signed);
    }
    return (Value){.kind = VALUE_INTEGER, .type = type, .integer = number};
}

Value float_value(Arena *arena, const Type *type, long double number) {
    if (type->size == sizeof(float)) {
        number = (float)number;
    } else if (type->size == sizeof(double)) {
        number = (double)number;
    }
    return (Value){
        .kind = VALUE_FLOAT, .type = type, .real = arena_copy(arena, &number, sizeof number)};
}

static bool is_wide(const Type *type) {
    return type->size > sizeof(int64_t);
}

static bool convert_float(Arena *arena, long double real, const Type *type, Value *result) {
    if (type->kind == TYPE_FLOAT) {
        *result = float_value(arena, type, real);
    } else if (type->kind == TYPE_BOOL) {
        *result = integer_value(type, real != 0);
    } else if (real >= -0x1p63L && real < 0x1p63L) {
        *result = integer_value(type, (int64_t)real);
    } else if (real > 0 && real < 0x1p64L && !is_wide(type)) {
        *result = integer_value(type, (int64_t)(uint64_t)real);
    } else {
        return false;
    }
    return true;
}

bool fold_conversion(Arena *arena, Value value, const Type *type, Value *result) {
    if (!value_is_number(value) || !type_is_scalar(type) || type->kind == TYPE_COMPLEX) {
        return false;
    }
    if (value.kind == VALUE_FLOAT) {
        return convert_float(arena, *value.real, type, result);
    }
    bool is_huge = value.integer < 0 && !value.type->is_signed;
    if (type->kind == TYPE_FLOAT) {
        *result = float_value(arena, type,
                              is_huge ? (long double)(uint64_t)value.integer : value.integer);
        return !(is_huge && is_wide(value.type));
    }
    *result = integer_value(type, value.integer);
    return !(is_huge && is_wide(type) && !is_wide(value.type));
}

bool fold_unary(Arena *arena, Operator operation, Value value, Value *result) {
    if (value.kind == VALUE_FLOAT) {
        *result = float_value(arena, value.type, -*value.real);
        return true;
    }
    if (value.kind != VALUE_INTEGER || (is_wide(value.type) && value.integer == INT64_MIN)) {
        return false;
    }
    uint64_t bits = (uint64_t)value.integer;
    *result = integer_value(value.type, (int64_t)(operation == OPERATOR_NEGATE ? -bits : ~bits));
    return true;
}

#define FLOAT_ARITHMETIC(operation, left, right)           \
    ((operation) == OPERATOR_ADD        ? (left) + (right) \
     : (operation) == OPERATOR_SUBTRACT ? (left) - (right) \
     : (operation) == OPERATOR_MULTIPLY ? (left) * (right) \
                                        : (left) / (right))

static bool fold_floats(Arena *arena, Operator operation, long double left, long double right,
                        Value *result) {
    const Type *type = result->type;
    if (operator_is_comparison(operation)) {
        *result = integer_value(
            type, comparison_holds(operation, left < right, left == right, right < left));
    } else if (type->size <= sizeof(double)) {
        *result =
            float_value(arena, type, FLOAT_ARITHMETIC(operation, (double)left, (double)right));
    } else {
        *result = float_value(arena, type, FLOAT_ARITHMETIC(operation, left, right));
    }
    return true;
}

bool fold_binary(Arena *arena, Operator operation, Value left, Value right, Value *result) {
    if (left.kind == VALUE_FLOAT && right.kind == VALUE_FLOAT) {
        return fold_floats(arena, operation, *left.real, *right.real, result);
    }
    bool divides = operation == OPERATOR_DIVIDE || operation == OPERATOR_REMAINDER;
    if (left.kind != VALUE_INTEGER || right.kind != VALUE_INTEGER || is_wide(result->type) ||
        (divides && right.integer == 0)) {
        return false;
    }
    *result = integer_value(result->type, integer_operate(operation, left.type->is_signed,
                                                          left.integer, right.integer));
    return true;
}

// The bytes by which the instruction moves its first operand. Fails if it does anything else.
static bool constant_step(const Instruction *instruction, uint64_t *step) {
    const Value *operands = instruction->operands;
    bool has_count = instruction->operand_count == 2 && operands[1].kind == VALUE_INTEGER;
    uint64_t count = has_count ? (uint64_t)operands[1].integer : 0;
    switch (instruction->opcode) {
    case OP_FIELD:
        *step = instruction->field->offset;
        return true;
    case OP_ELEMENT:
    case OP_OFFSET:
        *step = count * type_size(instruction->result.type->target);
        return has_count;
    case OP_CONVERT:
        *step = 0;
        return instruction->result.type->size == operands[0].type->size &&
               (instruction->result.type->kind == TYPE_INTEGER ||
                instruction->result.type->kind == TYPE_POINTER);
    case OP_BINARY:
        *step = instruction->operation == OPERATOR_ADD ? count : -count;
        return has_count && instruction->operation <= OPERATOR_SUBTRACT;
    default:
        return false;
    }
}

bool fold_static(const Function *function, Value value, Value *base, int64_t *addend) {
    uint64_t total = 0;
    *base = value;
    while (base->kind == VALUE_TEMP) {
        const Instruction *definition = value_definition(function, *base);
        uint64_t step = 0;
        if (!constant_step(definition, &step)) {
            return false;
        }
        total += step;
        *base = definition->operands[0];
    }
    *addend = (int64_t)total;
    return base->kind == VALUE_GLOBAL || base->kind == VALUE_FUNCTION || value_is_number(value);
}

typedef unsigned __int128 Wide;

static bool calculate_wide(Operator operation, bool is_signed, Wide left, Wide right,
                           Wide *result) {
    bool is_negative = is_signed && (__int128)left < 0;
    switch (operation) {
    case OPERATOR_ADD:
        *result = left + right;
        return true;
    case OPERATOR_SUBTRACT:
        *result = left - right;
        return true;
    case OPERATOR_MULTIPLY:
        *result = left * right;
        return true;
    case OPERATOR_AND:
        *result = left & right;
        return true;
    case OPERATOR_OR:
        *result = left | right;
        return true;
    case OPERATOR_XOR:
        *result = left ^ right;
        return true;
    case OPERATOR_NEGATE:
        *result = -left;
        return true;
    case OPERATOR_COMPLEMENT:
        *result = ~left;
        return true;
    case OPERATOR_SHIFT_LEFT:
        *result = left << right % 128;
        return true;
    case OPERATOR_SHIFT_RIGHT:
        *result = is_negative ? ~(~left >> right % 128) : left >> right % 128;
        return true;
    default:
        return false;
    }
}

static bool evaluate_wide(const Function *function, Value value, Wide *result) {
    if (value.kind == VALUE_INTEGER) {
        *result = value.type->is_signed || is_wide(value.type) ? (Wide)value.integer
                                                               : (uint64_t)value.integer;
        return true;
    }
    const Instruction *definition = value_definition(function, value);
    if (!definition || !is_wide(value.type) || value.type->kind != TYPE_INTEGER ||
        definition->opcode < OP_CONVERT || definition->opcode > OP_BINARY) {
        return false;
    }
    Wide operands[2] = {0};
    for (uint32_t i = 0; i < definition->operand_count; i++) {
        if (!evaluate_wide(function, definition->operands[i], &operands[i])) {
            return false;
        }
    }
    *result = operands[0];
    return definition->opcode == OP_CONVERT ||
           calculate_wide(definition->operation, value.type->is_signed, operands[0], operands[1],
                          result);
}

bool fold_wide(const Function *function, Value value, char bytes[16]) {
    Wide number = 0;
    bool is_constant = evaluate_wide(function, value, &number);
    memcpy(bytes, &number, sizeof number);
    return is_constant;
}
