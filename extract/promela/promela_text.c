// Expressions in Promela. An `unsigned` is the `int` of the same bits.
#include "base/text.h"
#include "extract/promela/expressions.h"

const char *promela_integer(Arena *arena, int64_t value) {
    int32_t bits = (int32_t)value;
    return bits == INT32_MIN ? "LEAST_INT"
           : bits < 0        ? arena_printf(arena, "(0 - %d)", -bits)
                             : arena_printf(arena, "%d", bits);
}

bool promela_can_evaluate(const Scope *scope, const Instruction *instruction) {
    const Cells *cells = scope->cells;
    bool can = !cells->is_in_c && plan_is_native(cells->plan, cells->routine, instruction);
    for (uint32_t i = 0; can && i < instruction->operand_count; i++) {
        const Instruction *inner = folded_definition(scope, instruction->operands[i]);
        can = !inner || promela_can_evaluate(scope, inner);
    }
    return can;
}

bool promela_can_compute(const Scope *scope, Value value) {
    const Instruction *definition = folded_definition(scope, value);
    return !scope->cells->is_in_c && value_is_narrow(scope->cells->routine, value) &&
           (!definition || promela_can_evaluate(scope, definition));
}

const char *promela_value(const Scope *scope, Value value) {
    const Instruction *definition = folded_definition(scope, value);
    if (definition) {
        return promela_expression(scope, definition);
    }
    if (value.kind != VALUE_TEMP) {
        return value.kind == VALUE_INTEGER ? promela_integer(scope_arena(scope), value.integer)
                                           : "1";
    }
    const Cell *cell = temp_cell(scope, value);
    return cell->is_wide ? arena_printf(scope_arena(scope), "%s.low", cell->name) : cell->name;
}

const char *promela_condition(const Scope *scope, Value value) {
    if (value.kind != VALUE_TEMP || value_is_narrow(scope->cells->routine, value)) {
        return promela_value(scope, value);
    }
    // A negative zero is false too.
    const char *name = temp_cell(scope, value)->name;
    bool is_float = value.type->kind == TYPE_FLOAT;
    return is_float && value.type->size == sizeof(float)
               ? arena_printf(scope_arena(scope), "(%s.low << 1)", name)
               : arena_printf(scope_arena(scope), "(%s.low || %s.high%s)", name, name,
                              is_float ? " << 1" : "");
}

const char *promela_place(const Scope *scope, Place place) {
    return place.index.kind == VALUE_NONE
               ? place.variable->name
               : arena_printf(scope_arena(scope), "%s[%s]", place.variable->name,
                              promela_value(scope, place.index));
}

// An `int` cut down to the type.
static const char *promela_wrapped(Arena *arena, const Type *type, const char *value) {
    if (type->kind == TYPE_BOOL) {
        return arena_printf(arena, "(%s != 0)", value);
    }
    if (type_size(type) >= sizeof(int32_t)) {
        return value;
    }
    int sign = 1 << (8 * type_size(type) - 1);
    return type->is_signed
               ? arena_printf(arena, "(((%s & %d) ^ %d) - %d)", value, 2 * sign - 1, sign, sign)
               : arena_printf(arena, "(%s & %d)", value, 2 * sign - 1);
}

const char *promela_operation(Arena *arena, Operator operation, const Type *type, const char *left,
                              const char *right) {
    bool is_unsigned = !type->is_signed && type_size(type) >= sizeof(int32_t);
    if (operation == OPERATOR_EXCHANGE) {
        return right;
    }
    if (operation == OPERATOR_NAND) {
        return promela_wrapped(arena, type, arena_printf(arena, "(~(%s & %s))", left, right));
    }
    if (is_unsigned && operation == OPERATOR_SHIFT_RIGHT) {
        return arena_printf(arena, "shift_unsigned(%s, %s)", left, right);
    }
    const char *sign = operator_spelling(operation);
    if (is_unsigned && operation >= OPERATOR_LESS && operation <= OPERATOR_GREATER_EQUAL) {
        return arena_printf(arena, "(ordered(%s) %s ordered(%s))", left, sign, right);
    }
    const char *result = arena_printf(arena, "(%s %s %s)", left, sign, right);
    return operator_is_comparison(operation) ? result : promela_wrapped(arena, type, result);
}

static const char *converted(const Scope *scope, Value value, const Type *to) {
    const Type *from = value.type;
    const Instruction *source = value_definition(scope->cells->routine->function, value);
    bool is_truth = from->kind == TYPE_BOOL || (source && source->opcode == OP_BINARY &&
                                                operator_is_comparison(source->operation));
    bool fits = is_truth || (to->kind != TYPE_BOOL && type_size(from) < type_size(to) &&
                             (to->is_signed || !from->is_signed));
    const char *text = promela_value(scope, value);
    return fits ? text : promela_wrapped(scope_arena(scope), to, text);
}

const char *promela_expression(const Scope *scope, const Instruction *instruction) {
    Arena *arena = scope_arena(scope);
    const Value *operands = instruction->operands;
    if (instruction->opcode == OP_LOAD) {
        return promela_place(scope, scope_place(scope, operands[0]));
    }
    if (instruction->opcode == OP_CONVERT) {
        return converted(scope, operands[0], instruction->result.type);
    }
    if (instruction->opcode == OP_ELEMENT) {
        uint32_t length = scope_place(scope, operands[0]).variable->length;
        const char *index = promela_value(scope, operands[1]);
        bool is_safe = operands[1].kind == VALUE_INTEGER && (uint64_t)operands[1].integer < length;
        return is_safe ? index : arena_printf(arena, "within(%s, %u)", index, length);
    }
    const char *left = promela_value(scope, operands[0]);
    if (instruction->opcode == OP_UNARY) {
        return arena_printf(arena, instruction->operation == OPERATOR_NEGATE ? "(0 - %s)" : "(~%s)",
                            left);
    }
    const char *right = promela_value(scope, operands[1]);
    if (may_divide_badly(instruction)) {
        return arena_printf(arena, "%s(%s, %s)",
                            instruction->operation == OPERATOR_DIVIDE ? "quotient" : "remainder",
                            left, right);
    }
    return promela_operation(arena, instruction->operation, operands[0].type, left, right);
}

const char *promela_type(const Cell *cell) {
    uint64_t size = cell->type ? type_size(cell->type) : sizeof(int);
    return cell->is_wide                         ? "Wide"
           : size == 1 && !cell->type->is_signed ? "byte"
           : size <= 2 && cell->type->is_signed  ? "short"
                                                 : "int";
}
