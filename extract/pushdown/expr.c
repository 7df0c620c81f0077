#include "extract/pushdown/expr.h"

#include "analyzer/front/integers.h"
#include "base/hash.h"

int64_t format_wrap(Format format, int64_t value) {
    return integer_wrap(value, format.bits, format.is_signed);
}

int64_t format_least(Format format) {
    return format.is_signed || format.bits == 64 ? INT64_MIN >> (64 - format.bits) : 0;
}

int64_t format_greatest(Format format) {
    return format.bits == 64 ? INT64_MAX : INT64_MAX >> (63 - format.bits + format.is_signed);
}

int64_t format_operate(Format format, Operator operation, int64_t left, int64_t right) {
    if (operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT) {
        right &= format.bits > 32 ? 63 : 31;
    }
    int64_t result = integer_operate(operation, format.is_signed, left, right);
    return operator_is_comparison(operation) ? result : format_wrap(format, result);
}

static bool is_truth(const Expr *expr) {
    if (expr->kind != EXPR_OPERATION) {
        return expr_is_number(expr, 0) || expr_is_number(expr, 1);
    }
    return operator_is_comparison(expr->operation) || expr->format.bits == 1;
}

static const Expr *fold_logic(const Expr *wanted) {
    bool is_and = wanted->operation == OPERATOR_AND;
    for (int side = 0; side < 2; side++) {
        if (wanted->operands[side] && wanted->operands[side]->kind == EXPR_NUMBER) {
            return wanted->operands[wanted->operands[side]->number == is_and ? !side : side];
        }
    }
    return NULL;
}

static const Expr *fold(Exprs *exprs, const Expr *wanted) {
    const Expr *const *operands = wanted->operands;
    if (!operands[0]) {
        return NULL;
    }
    bool starts_with_number = operands[0]->kind == EXPR_NUMBER;
    switch (wanted->kind) {
    case EXPR_OPERATION:
        if (starts_with_number && operands[1]->kind == EXPR_NUMBER) {
            return expr_number(exprs, format_operate(wanted->format, wanted->operation,
                                                     operands[0]->number, operands[1]->number));
        }
        return wanted->format.bits == 1 ? fold_logic(wanted) : NULL;
    case EXPR_CAST:
        if (starts_with_number && !wanted->number) {
            return expr_number(exprs, format_wrap(wanted->format, operands[0]->number));
        }
        return wanted->format.bits == 64 || (is_truth(operands[0]) && wanted->format.bits > 1)
                   ? operands[0]
                   : NULL;
    case EXPR_SELECT:
        return starts_with_number ? operands[operands[0]->number ? 1 : 2] : NULL;
    case EXPR_STEP:
        return expr_is_number(operands[1], 0) ? operands[0] : NULL;
    default:
        return NULL;
    }
}

static uint64_t hash_of(const Expr *expr) {
    uint64_t hash = hash_bytes(&expr->touch, sizeof expr->touch, (uint64_t)expr->number);
    hash = hash_combine(hash, (uint64_t)expr->kind << 24 | (uint64_t)expr->operation << 16 |
                                  (uint64_t)expr->format.bits << 8 | expr->format.is_signed);
    for (size_t i = 0; i < COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        hash = hash_combine(hash, expr->operands[i]->id);
    }
    return expr->kind == EXPR_UNKNOWN ? hash_string(expr->unknown, hash) : hash;
}

const Expr *expr_make(Exprs *exprs, Expr wanted) {
    const Expr *folded = fold(exprs, &wanted);
    if (folded) {
        return folded;
    }
    wanted.id =
        int_map_get_or_put(exprs->arena, &exprs->by_hash, hash_of(&wanted), exprs->all.count);
    if (wanted.id < exprs->all.count) {
        return exprs->all.items[wanted.id];
    }
    wanted.unknown = wanted.kind == EXPR_UNKNOWN ? wanted.unknown : NULL;
    wanted.is_arithmetic = wanted.kind == EXPR_OPERATION && !is_truth(&wanted);
    for (size_t i = 0; i < COUNT_OF(wanted.operands) && wanted.operands[i]; i++) {
        bool is_passed_on = wanted.kind == EXPR_CAST || wanted.kind == EXPR_ANY ||
                            (wanted.kind == EXPR_SELECT && i);
        wanted.unknown = wanted.unknown ? wanted.unknown : wanted.operands[i]->unknown;
        wanted.is_arithmetic |= is_passed_on && wanted.operands[i]->is_arithmetic;
    }
    const Expr *made = arena_copy(exprs->arena, &wanted, sizeof wanted);
    vec_push(exprs->arena, &exprs->all, made);
    return made;
}

const Expr *expr_number(Exprs *exprs, int64_t number) {
    return expr_make(exprs, (Expr){EXPR_NUMBER, .number = number});
}

const Expr *expr_variable(Exprs *exprs, uint32_t variable) {
    return expr_make(exprs, (Expr){EXPR_VARIABLE, .number = variable});
}

const Expr *expr_operate(Exprs *exprs, Operator operation, Format format, const Expr *left,
                         const Expr *right) {
    return expr_make(exprs, (Expr){EXPR_OPERATION, operation, format, .operands = {left, right}});
}

const Expr *expr_cast(Exprs *exprs, Format format, const Expr *value) {
    return expr_make(exprs, (Expr){EXPR_CAST, .format = format, .operands = {value}});
}

const Expr *expr_select(Exprs *exprs, const Expr *condition, const Expr *then, const Expr *other) {
    return expr_make(exprs, (Expr){EXPR_SELECT, .operands = {condition, then, other}});
}

const Expr *expr_unknown(Exprs *exprs, const char *what) {
    return expr_make(exprs, (Expr){EXPR_UNKNOWN, .unknown = what});
}

const Expr *expr_is(Exprs *exprs, const Expr *value, int64_t number) {
    return expr_operate(exprs, OPERATOR_EQUAL, WIDEST, value, expr_number(exprs, number));
}

const Expr *expr_truth(Exprs *exprs, const Expr *value) {
    return is_truth(value)
               ? value
               : expr_operate(exprs, OPERATOR_NOT_EQUAL, WIDEST, value, expr_number(exprs, 0));
}

const Expr *expr_not(Exprs *exprs, const Expr *value) {
    return expr_is(exprs, value, 0);
}

const Expr *expr_and(Exprs *exprs, const Expr *left, const Expr *right) {
    return expr_operate(exprs, OPERATOR_AND, (Format){1}, left, right);
}

const Expr *expr_or(Exprs *exprs, const Expr *left, const Expr *right) {
    return expr_operate(exprs, OPERATOR_OR, (Format){1}, left, right);
}
