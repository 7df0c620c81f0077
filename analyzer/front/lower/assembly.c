// `asm` statements. One without instructions or outputs only holds the compiler back; any other is
// unknown.
#include <string.h>

#include "analyzer/front/lower/lowering.h"

static bool has_no_instructions(const Lowering *lowering, uint32_t keyword) {
    uint32_t token = keyword;
    while (token_kind(lowering->stream, token) != TOKEN_OPEN_PAREN) {
        token++;
    }
    for (token++; token_kind(lowering->stream, token) == TOKEN_STRING; token++) {
        if (lowering->stream->tokens.items[token].length > strlen("\"\"")) {
            return false;
        }
    }
    return true;
}

static bool constraint_has(const Lowering *lowering, const Node *operand, char letter) {
    uint32_t token = operand->range.first - 1;
    while (token_kind(lowering->stream, token) == TOKEN_OPEN_PAREN) {
        token--;
    }
    return memchr(token_start(lowering->stream, token), letter,
                  lowering->stream->tokens.items[token].length);
}

static void jump_to_any_label(Lowering *lowering, const Node *call, uint32_t first, Value choice) {
    for (uint32_t i = first; i < call->count; i++) {
        BlockId taken = new_block(lowering->builder);
        BlockId passed = new_block(lowering->builder);
        emit_branch(lowering->builder,
                    emit_binary(lowering->builder, OPERATOR_EQUAL, choice,
                                int_value(lowering->builder, i - first + 1)),
                    taken, passed);
        switch_to_block(lowering->builder, taken);
        emit_goto(lowering, call->children[i]->piece->token);
        switch_to_block(lowering->builder, passed);
    }
}

void lower_assembly(Lowering *lowering, const Node *call) {
    enum {
        FIRST_OPERAND = 2
    };
    const Piece *keyword = call->children[0]->piece;
    AsmShape shape = keyword->asm_shape;
    uint32_t count = shape.outputs + shape.inputs;
    Value *operands = arena_array(lowering->scratch, Value, count);
    bool has_effect = !has_no_instructions(lowering, keyword->token);
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = call->children[FIRST_OPERAND + i];
        Operand operand = lower_expression(lowering, node);
        bool is_output = i < shape.outputs;
        has_effect |= is_output && !constraint_has(lowering, node, '+');
        operands[i] = is_output || constraint_has(lowering, node, 'm')
                          ? as_place(lowering, operand).value
                          : value_of(lowering, operand);
        require_value(lowering, operands[i]);
    }
    if (has_effect) {
        bool jumps = FIRST_OPERAND + count < call->count;
        Value choice = emit_unknown(lowering->builder, "asm",
                                    jumps ? basic(lowering, BASIC_INT) : NULL, operands, count);
        jump_to_any_label(lowering, call, FIRST_OPERAND + count, choice);
    }
}
