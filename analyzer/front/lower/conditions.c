// Expressions that choose: conditions, `&&`, `||` and `?:`.
#include "analyzer/front/lower/lowering.h"

static Truth opposite(Truth truth) {
    return truth == TRUTH_UNKNOWN ? truth : truth == TRUTH_ALWAYS ? TRUTH_NEVER : TRUTH_ALWAYS;
}

static Truth branch_on(Lowering *lowering, Value value, BlockId if_true, BlockId if_false) {
    if (!type_is_scalar(value.type)) {
        value = ill_typed(lowering, "a condition that is no scalar", lowering->types->opaque,
                          &value, 1);
    }
    emit_branch(lowering->builder, value, if_true, if_false);
    return !value_is_number(value) ? TRUTH_UNKNOWN
           : value_is_zero(value)  ? TRUTH_NEVER
                                   : TRUTH_ALWAYS;
}

static Truth lower_short_circuit(Lowering *lowering, const Node *node, BlockId if_true,
                                 BlockId if_false) {
    bool is_and = node_token(lowering, node) == TOKEN_AND;
    Truth decisive = is_and ? TRUTH_NEVER : TRUTH_ALWAYS;
    BlockId second = new_block(lowering->builder);
    Truth left = lower_condition(lowering, node->children[0], is_and ? second : if_true,
                                 is_and ? if_false : second);
    switch_to_block(lowering->builder, second);
    Truth right = lower_condition(lowering, node->children[1], if_true, if_false);
    if (left == decisive || right == decisive) {
        return decisive;
    }
    return left == TRUTH_UNKNOWN ? left : right;
}

static bool is_expectation(const Lowering *lowering, const Node *node) {
    if (node->kind != NODE_CALL || node->count != 3) {
        return false;
    }
    const Node *callee = node->children[0];
    return callee->kind == NODE_LEAF && node->children[2]->kind == NODE_LEAF &&
           node_token(lowering, callee) == TOKEN_IDENTIFIER &&
           same_string(token_name(lowering->stream, callee->piece->token), "__builtin_expect");
}

Truth lower_condition(Lowering *lowering, const Node *node, BlockId if_true, BlockId if_false) {
    if (node->kind == NODE_BINARY &&
        (node_token(lowering, node) == TOKEN_AND || node_token(lowering, node) == TOKEN_OR)) {
        return lower_short_circuit(lowering, node, if_true, if_false);
    }
    if (node->kind == NODE_PREFIX && node_token(lowering, node) == TOKEN_NOT) {
        return opposite(lower_condition(lowering, node->children[0], if_false, if_true));
    }
    if (is_expectation(lowering, node)) {
        return lower_condition(lowering, node->children[1], if_true, if_false);
    }
    TokenRange outer = lowering->builder->here;
    lowering->builder->here = node->range;
    Truth truth = branch_on(lowering, lower_value(lowering, node), if_true, if_false);
    lowering->builder->here = outer;
    return truth;
}

// One way through a choice: its value, and the block that is open once that is computed.
typedef struct {
    Value value;
    BlockId end;
} Arm;

static Value join_arms(Lowering *lowering, Truth truth, const Arm arms[2], const Type *type) {
    Builder *builder = lowering->builder;
    if (truth != TRUTH_UNKNOWN) {
        const Arm *taken = &arms[truth == TRUTH_NEVER];
        switch_to_block(builder, taken->end);
        return convert(lowering, taken->value, type);
    }
    bool has_value = type->kind != TYPE_VOID;
    Value result = has_value ? new_local(builder, (Local){.type = type}) : void_value(builder);
    BlockId after = new_block(builder);
    for (size_t i = 0; i < 2; i++) {
        switch_to_block(builder, arms[i].end);
        if (has_value) {
            emit_store(builder, result, convert(lowering, arms[i].value, type));
        }
        emit_jump(builder, after);
    }
    switch_to_block(builder, after);
    return has_value ? emit_load(builder, result) : result;
}

Value lower_logical(Lowering *lowering, const Node *node) {
    Arm arms[2];
    for (int i = 0; i < 2; i++) {
        arms[i] = (Arm){int_value(lowering->builder, !i), new_block(lowering->builder)};
    }
    return join_arms(lowering, lower_short_circuit(lowering, node, arms[0].end, arms[1].end), arms,
                     basic(lowering, BASIC_INT));
}

static bool is_null_constant(Value value) {
    return value_is_zero(value) &&
           (value.type->kind != TYPE_POINTER || value.type->target->kind == TYPE_VOID);
}

static const Type *chosen_type(Lowering *lowering, Value first, Value second) {
    const Type *left = first.type;
    const Type *right = second.type;
    if (left->kind == TYPE_VOID || right->kind == TYPE_VOID) {
        return basic(lowering, BASIC_VOID);
    }
    if (type_is_arithmetic(left) && type_is_arithmetic(right)) {
        return common_type(lowering->types, left, right);
    }
    if (left->kind != TYPE_POINTER || right->kind != TYPE_POINTER) {
        return right->kind == TYPE_POINTER ? right : left;
    }
    if (is_null_constant(first) || is_null_constant(second)) {
        return is_null_constant(first) ? right : left;
    }
    const Type *target = type_same(left, right) ? left->target : basic(lowering, BASIC_VOID);
    return make_pointer(lowering->types,
                        make_qualified(lowering->types, target,
                                       left->target->qualifiers | right->target->qualifiers));
}

Value lower_conditional(Lowering *lowering, const Node *node) {
    Arm arms[2] = {{.end = new_block(lowering->builder)}};
    arms[1].end = new_block(lowering->builder);
    bool is_short = node_is_absent(node->children[1]); // GNU's `a ?: b`.
    if (is_short) {
        arms[0].value = lower_value(lowering, node->children[0]);
    }
    Truth truth = is_short ? branch_on(lowering, arms[0].value, arms[0].end, arms[1].end)
                           : lower_condition(lowering, node->children[0], arms[0].end, arms[1].end);
    for (size_t i = is_short; i < 2; i++) {
        switch_to_block(lowering->builder, arms[i].end);
        arms[i].value = lower_value(lowering, node->children[i + 1]);
        arms[i].end = lowering->builder->current;
    }
    return join_arms(lowering, truth, arms, chosen_type(lowering, arms[0].value, arms[1].value));
}
