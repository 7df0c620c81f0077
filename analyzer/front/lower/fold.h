// Arithmetic on constants, as the target does it. Each function fails, leaving the work to run
// time, unless its operands are constants and the result is defined and fits a Value.
#pragma once

#include "analyzer/ir/ir.h"

// Wraps the number to the type's width.
Value integer_value(const Type *type, int64_t number);
// Rounds the number to the type's precision.
Value float_value(Arena *arena, const Type *type, long double number);

static inline bool value_is_number(Value value) {
    return value.kind == VALUE_INTEGER || value.kind == VALUE_FLOAT;
}

static inline bool value_is_zero(Value value) {
    return value.kind == VALUE_INTEGER ? value.integer == 0
                                       : value.kind == VALUE_FLOAT && *value.real == 0;
}

bool fold_conversion(Arena *arena, Value value, const Type *type, Value *result);
bool fold_unary(Arena *arena, Operator operation, Value value, Value *result);
// `result` comes with its type set.
bool fold_binary(Arena *arena, Operator operation, Value left, Value right, Value *result);
// Splits a value of `function` into a number or a static address, and bytes to add to that address.
bool fold_static(const Function *function, Value value, Value *base, int64_t *addend);
// Computes a 128-bit integer of `function` that is too wide for a Value, as its bytes.
bool fold_wide(const Function *function, Value value, char bytes[16]);
