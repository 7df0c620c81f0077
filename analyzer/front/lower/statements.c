// Blocks, choices and loops.
#include "analyzer/front/lower/lowering.h"

struct Switch {
    const Type *type;
    Vec(CaseRange) cases;
    BlockIdVec successors;
    BlockIdVec opaque_cases; // Those whose value a missing header defines.
};

static void lower_statement(Lowering *lowering, const Node *node);

static const Cleanup *enter_scope(Lowering *lowering) {
    scope_open(lowering->scopes);
    return lowering->body.cleanups;
}

static void leave_scope(Lowering *lowering, const Cleanup *outer, const Node *node) {
    if (node->range.last) {
        lowering->builder->here = one_token(node->range.last);
    }
    run_cleanups(lowering, outer);
    lowering->body.cleanups = outer;
    scope_close(lowering->scopes);
}

void lower_items(Lowering *lowering, const Node *block) {
    for (uint32_t i = 0; i < block->count; i++) {
        lower_statement(lowering, block->children[i]);
    }
}

Value lower_statement_expression(Lowering *lowering, const Node *block) {
    if (!lowering->body.result) {
        reject(lowering, "a statement expression is outside a function");
    }
    bool was_static = lowering->body.is_static;
    lowering->body.is_static = false;
    const Cleanup *outer = enter_scope(lowering);
    Value value = void_value(lowering->builder);
    for (uint32_t i = 0; i < block->count; i++) {
        const Node *item = block->children[i];
        if (i + 1 == block->count && item->kind == NODE_EXPRESSION && item->count) {
            value = lower_value(lowering, item->children[0]);
        } else {
            lower_statement(lowering, item);
        }
    }
    leave_scope(lowering, outer, block);
    lowering->body.is_static = was_static;
    return value;
}

static void lower_if(Lowering *lowering, const Node *node) {
    BlockId arms[2] = {new_block(lowering->builder)};
    arms[1] = new_block(lowering->builder);
    BlockId after = node->count > 2 ? new_block(lowering->builder) : arms[1];
    lower_condition(lowering, node->children[0], arms[0], arms[1]);
    for (uint32_t i = 1; i < node->count; i++) {
        switch_to_block(lowering->builder, arms[i - 1]);
        lower_statement(lowering, node->children[i]);
        emit_jump(lowering->builder, after);
    }
    switch_to_block(lowering->builder, after);
}

typedef struct {
    const Node *condition, *step; // Either may be NULL.
    const Node *body;
    bool tests_first;
} Loop;

static void lower_loop(Lowering *lowering, Loop loop) {
    Builder *builder = lowering->builder;
    BlockId test = new_block(builder);
    BlockId start = new_block(builder);
    JumpTarget next = {new_block(builder), lowering->body.cleanups};
    JumpTarget after = {new_block(builder), lowering->body.cleanups};
    emit_jump(builder, loop.tests_first ? test : start);
    switch_to_block(builder, test);
    if (loop.condition) {
        lower_condition(lowering, loop.condition, start, after.block);
    } else {
        emit_jump(builder, start);
    }
    switch_to_block(builder, next.block);
    if (loop.step) {
        lower_discarded(lowering, loop.step);
    }
    emit_jump(builder, test);

    const JumpTarget *outer_break = lowering->body.break_target;
    const JumpTarget *outer_continue = lowering->body.continue_target;
    lowering->body.break_target = &after;
    lowering->body.continue_target = &next;
    switch_to_block(builder, start);
    lower_statement(lowering, loop.body);
    emit_jump(builder, next.block);
    lowering->body.break_target = outer_break;
    lowering->body.continue_target = outer_continue;
    switch_to_block(builder, after.block);
}

static const Node *unless_absent(const Node *node) {
    return node_is_absent(node) ? NULL : node;
}

static void lower_for(Lowering *lowering, const Node *node) {
    if (node->count != 4) {
        reject(lowering, "a `for` does not start with a variable or an expression");
    }
    const Cleanup *outer = enter_scope(lowering);
    const Node *start = node->children[0];
    if (start->kind == NODE_DECLARATION) {
        lower_declaration(lowering, start);
    } else if (!node_is_absent(start)) {
        lower_discarded(lowering, start);
    }
    lower_loop(lowering, (Loop){unless_absent(node->children[1]), unless_absent(node->children[2]),
                                node->children[3], true});
    leave_scope(lowering, outer, node);
}

static void lower_switch(Lowering *lowering, const Node *node) {
    Builder *builder = lowering->builder;
    TokenRange keyword = builder->here;
    Value value = promote(lowering, lower_value(lowering, node->children[0]));
    if (!type_is_integer(value.type)) {
        value = ill_typed(lowering, "a `switch` on what is no integer", lowering->types->opaque,
                          &value, 1);
    }
    BlockId head = suspend(builder);
    JumpTarget after = {new_block(builder), lowering->body.cleanups};
    Switch choice = {.type = value.type};
    vec_push(lowering->scratch, &choice.successors, after.block);

    const JumpTarget *outer_break = lowering->body.break_target;
    Switch *outer_switch = lowering->body.innermost_switch;
    lowering->body.break_target = &after;
    lowering->body.innermost_switch = &choice;
    lower_statement(lowering, node->children[1]);
    emit_jump(builder, after.block);
    lowering->body.break_target = outer_break;
    lowering->body.innermost_switch = outer_switch;

    builder->here = keyword;
    switch_to_block(builder, head);
    vec_each(target, &choice.opaque_cases) {
        BlockId rest = new_block(builder);
        emit_branch(builder, emit_unknown(builder, "case", basic(lowering, BASIC_INT), &value, 1),
                    *target, rest);
        switch_to_block(builder, rest);
    }
    emit_switch(builder, value, choice.cases.items, &choice.successors);
    switch_to_block(builder, after.block);
}

static void add_case(Lowering *lowering, Switch *choice, const Node *label, BlockId block) {
    bool is_range = label->kind == NODE_BINARY && node_token(lowering, label) == TOKEN_ELLIPSIS;
    Value low = {0};
    Value high = {0};
    if (!lower_integer_constant(lowering, is_range ? label->children[0] : label, &low) ||
        (is_range && !lower_integer_constant(lowering, label->children[1], &high))) {
        vec_push(lowering->scratch, &choice->opaque_cases, block);
        return;
    }
    CaseRange range = {integer_value(choice->type, low.integer).integer,
                       integer_value(choice->type, is_range ? high.integer : low.integer).integer};
    if (choice->type->is_signed ? range.low <= range.high
                                : (uint64_t)range.low <= (uint64_t)range.high) {
        vec_push(lowering->scratch, &choice->cases, range);
        vec_push(lowering->scratch, &choice->successors, block);
    }
}

static void lower_case(Lowering *lowering, const Node *node) {
    Switch *choice = lowering->body.innermost_switch;
    if (!choice) {
        reject(lowering, "`case` or `default` is outside a `switch`");
    }
    BlockId block = new_block(lowering->builder);
    bool has_value = node_token(lowering, node) == TOKEN_CASE;
    if (has_value) {
        add_case(lowering, choice, node->children[0], block);
    } else {
        choice->successors.items[0] = block;
    }
    fall_into(lowering->builder, block);
    for (uint32_t i = has_value; i < node->count; i++) {
        lower_statement(lowering, node->children[i]);
    }
}

static void lower_block(Lowering *lowering, const Node *node) {
    const Cleanup *outer = enter_scope(lowering);
    lower_items(lowering, node);
    leave_scope(lowering, outer, node);
}

static void lower_statement(Lowering *lowering, const Node *node) {
    if (node->range.first) {
        lowering->builder->here =
            node->kind == NODE_JUMP ? node->range : one_token(node->range.first);
    }
    switch (node->kind) {
    case NODE_BLOCK:
        lower_block(lowering, node);
        break;
    case NODE_DECLARATION:
        lower_declaration(lowering, node);
        break;
    case NODE_EXPRESSION:
        if (node->count) {
            lower_discarded(lowering, node->children[0]);
        }
        break;
    case NODE_IF:
        lower_if(lowering, node);
        break;
    case NODE_WHILE:
        lower_loop(
            lowering,
            (Loop){.condition = node->children[0], .body = node->children[1], .tests_first = true});
        break;
    case NODE_DO:
        lower_loop(lowering, (Loop){.condition = node->children[1], .body = node->children[0]});
        break;
    case NODE_FOR:
        lower_for(lowering, node);
        break;
    case NODE_SWITCH:
        lower_switch(lowering, node);
        break;
    case NODE_CASE:
        lower_case(lowering, node);
        break;
    case NODE_LABELED:
        define_label(lowering, node->children[0]->piece->token);
        break;
    case NODE_JUMP:
        lower_jump(lowering, node);
        break;
    default:
        reject(lowering, node->kind == NODE_DEFINITION ? "nested functions are not supported"
                                                       : "expected a statement");
    }
}
