#include "analyzer/front/integers.h"

bool comparison_holds(Operator operation, bool is_less, bool is_equal, bool is_greater) {
    switch (operation) {
    case OPERATOR_EQUAL:
        return is_equal;
    case OPERATOR_NOT_EQUAL:
        return !is_equal;
    case OPERATOR_LESS:
        return is_less;
    case OPERATOR_LESS_EQUAL:
        return is_less || is_equal;
    case OPERATOR_GREATER:
        return is_greater;
    default:
        return is_greater || is_equal;
    }
}

static uint64_t divide(Operator operation, bool is_signed, uint64_t left, uint64_t right) {
    if (!right) {
        return 0;
    }
    if (!is_signed) {
        return operation == OPERATOR_DIVIDE ? left / right : left % right;
    }
    if (right == UINT64_MAX) { // The least number divided by -1 would trap.
        return operation == OPERATOR_DIVIDE ? -left : 0;
    }
    return (uint64_t)(operation == OPERATOR_DIVIDE ? (int64_t)left / (int64_t)right
                                                   : (int64_t)left % (int64_t)right);
}

static uint64_t calculate(Operator operation, bool is_signed, uint64_t left, uint64_t right) {
    switch (operation) {
    case OPERATOR_ADD:
        return left + right;
    case OPERATOR_SUBTRACT:
        return left - right;
    case OPERATOR_MULTIPLY:
        return left * right;
    case OPERATOR_DIVIDE:
    case OPERATOR_REMAINDER:
        return divide(operation, is_signed, left, right);
    case OPERATOR_AND:
        return left & right;
    case OPERATOR_OR:
        return left | right;
    case OPERATOR_XOR:
        return left ^ right;
    case OPERATOR_SHIFT_LEFT:
        return right < 64 ? left << right : 0;
    case OPERATOR_SHIFT_RIGHT:
        return is_signed    ? (uint64_t)((int64_t)left >> (right < 64 ? right : 63))
               : right < 64 ? left >> right
                            : 0;
    default: {
        bool is_less = is_signed ? (int64_t)left < (int64_t)right : left < right;
        return comparison_holds(operation, is_less, left == right, !is_less && left != right);
    }
    }
}

int64_t integer_operate(Operator operation, bool is_signed, int64_t left, int64_t right) {
    return (int64_t)calculate(operation, is_signed, (uint64_t)left, (uint64_t)right);
}
