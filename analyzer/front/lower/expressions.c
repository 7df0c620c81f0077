// Expressions: which lowering each form takes, and those of assignments, casts and prefix
// operators.
#include "analyzer/front/lower/lowering.h"

static Operand lower_leaf(Lowering *lowering, const Node *node) {
    uint32_t token = node->piece->token;
    switch (node_token(lowering, node)) {
    case TOKEN_IDENTIFIER:
        return lower_name(lowering, token);
    case TOKEN_NUMBER:
        return plain(lower_number(lowering, token));
    case TOKEN_CHARACTER:
        return plain(lower_character(lowering, token));
    case TOKEN_STRING: {
        Text units = {.arena = lowering->scratch};
        const Type *element = decode_strings(lowering, node->range, &units);
        return string_place(lowering, element, &units);
    }
    default:
        if (!lowering->body.offsetof_object.type) {
            reject(lowering, "expected an expression");
        }
        return place_at(lowering->body.offsetof_object, (TokenRange){0});
    }
}

// `place op= value`. Returns the new value.
static Value update(Lowering *lowering, Operand place, Operator operation, Value value,
                    Value *old) {
    if (place.is_place && (operand_type(place)->qualifiers & QUALIFIER_ATOMIC) &&
        !place.bit_field) {
        return update_atomically(lowering, place, operation, value, old);
    }
    *old = value_of(lowering, place);
    return assign(lowering, place, apply_binary(lowering, operation, *old, value));
}

static Value lower_increment(Lowering *lowering, const Node *node) {
    Operator operation =
        node_token(lowering, node) == TOKEN_INCREMENT ? OPERATOR_ADD : OPERATOR_SUBTRACT;
    Value old;
    Value updated = update(lowering, lower_expression(lowering, node->children[0]), operation,
                           int_value(lowering->builder, 1), &old);
    return node->kind == NODE_PREFIX ? updated : old;
}

static Value lower_address(Lowering *lowering, const Node *node) {
    Operand operand = lower_expression(lowering, node);
    if (!operand.is_place || operand.bit_field) {
        return ill_typed(lowering, "the address of what is no object",
                         make_pointer(lowering->types, lowering->types->opaque), &operand.value, 1);
    }
    return operand.value;
}

static Value lower_alignof(Lowering *lowering, const Node *node) {
    if (node_is_type(node)) {
        return integer_value(size_type(lowering), type_alignment(type_of_node(lowering, node)));
    }
    Operand operand = lower_unevaluated(lowering, node);
    uint32_t alignment = type_alignment(operand_type(operand));
    uint32_t declared = 0;
    if (node->kind == NODE_LEAF && operand.value.kind == VALUE_LOCAL) {
        declared = function_local(&lowering->builder->draft, operand.value.local)->alignment;
    } else if (node->kind == NODE_LEAF && operand.value.kind == VALUE_GLOBAL) {
        declared = lowering->module->globals.items[operand.value.global.index].alignment;
    }
    return integer_value(size_type(lowering), declared > alignment ? declared : alignment);
}

static Operand lower_prefix(Lowering *lowering, const Node *node) {
    const Node *operand = node->children[0];
    TokenKind sign = node_token(lowering, node);
    switch (sign) {
    case TOKEN_STAR:
        return place_at(as_pointer(lowering, lower_value(lowering, operand)), node->range);
    case TOKEN_AMPERSAND:
        return plain(lower_address(lowering, operand));
    case TOKEN_AND:
        if (operand->kind != NODE_LEAF || node_token(lowering, operand) != TOKEN_IDENTIFIER) {
            reject(lowering, "expected a label after `&&`");
        }
        return plain(label_address(lowering, operand->piece->token));
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
        return plain(lower_increment(lowering, node));
    case TOKEN_SIZEOF:
        return plain(size_of_type(lowering, type_of_node(lowering, operand)));
    case TOKEN_ALIGNOF:
        return plain(lower_alignof(lowering, operand));
    case TOKEN_REAL:
    case TOKEN_IMAGINARY:
        return complex_part(lowering, lower_expression(lowering, operand), sign == TOKEN_IMAGINARY);
    default:
        return plain(apply_unary(lowering, sign, lower_value(lowering, operand)));
    }
}

static Value lower_binary(Lowering *lowering, const Node *node) {
    TokenKind sign = node_token(lowering, node);
    if (sign == TOKEN_COMMA) {
        lower_discarded(lowering, node->children[0]);
        return lower_value(lowering, node->children[1]);
    }
    if (sign == TOKEN_AND || sign == TOKEN_OR) {
        return lower_logical(lowering, node);
    }
    if (!token_is_assignment(sign)) {
        Value left = lower_value(lowering, node->children[0]);
        return apply_binary(lowering, (Operator)(sign - TOKEN_PLUS), left,
                            lower_value(lowering, node->children[1]));
    }
    Value value = lower_value(lowering, node->children[1]);
    Operand place = lower_expression(lowering, node->children[0]);
    Value old;
    return sign == TOKEN_ASSIGN
               ? assign(lowering, place, value)
               : update(lowering, place, (Operator)(sign - TOKEN_PLUS_ASSIGN), value, &old);
}

static Value cast_to_union(Lowering *lowering, Value value, const Type *type) {
    vec_each(field, &type->record->fields) {
        if (!field->is_bit_field && type_same(field->type, value.type)) {
            Value whole = new_local(lowering->builder, (Local){.type = type});
            emit_store(lowering->builder, emit_field(lowering->builder, whole, field), value);
            return emit_load(lowering->builder, whole);
        }
    }
    return convert(lowering, value, type);
}

static Value lower_cast(Lowering *lowering, const Node *node) {
    if (node_is_type(node)) {
        reject(lowering, "expected an expression, not a type");
    }
    const Type *type = read_type_name(lowering, node->children[0]);
    if (type->kind == TYPE_VOID) {
        lower_discarded(lowering, node->children[1]);
        return void_value(lowering->builder);
    }
    Value value = lower_value(lowering, node->children[1]);
    return type->kind == TYPE_RECORD && type->record->is_union
               ? cast_to_union(lowering, value, type)
               : convert(lowering, value, type);
}

static Operand lower_form(Lowering *lowering, const Node *node) {
    switch (node->kind) {
    case NODE_LEAF:
        return lower_leaf(lowering, node);
    case NODE_PREFIX:
        return lower_prefix(lowering, node);
    case NODE_BINARY:
        return plain(lower_binary(lowering, node));
    case NODE_CONDITIONAL:
        return plain(lower_conditional(lowering, node));
    case NODE_MEMBER:
        return node_is_absent(node->children[1]) ? plain(lower_increment(lowering, node))
                                                 : lower_member(lowering, node);
    case NODE_SUBSCRIPT:
        return lower_subscript(lowering, node);
    case NODE_CALL:
        return lower_call(lowering, node);
    case NODE_CAST:
        return plain(lower_cast(lowering, node));
    case NODE_LITERAL:
        return lower_compound_literal(lowering, node);
    case NODE_BLOCK:
        return plain(lower_statement_expression(lowering, node));
    default:
        reject(lowering, "expected an expression");
    }
}

Operand lower_expression(Lowering *lowering, const Node *node) {
    TokenRange outer = lowering->builder->here;
    lowering->builder->here = node->range.first ? node->range : outer;
    Operand operand = lower_form(lowering, node);
    lowering->builder->here = outer;
    return operand;
}

Value lower_value(Lowering *lowering, const Node *node) {
    return value_of(lowering, lower_expression(lowering, node));
}

void lower_discarded(Lowering *lowering, const Node *node) {
    Operand operand = lower_expression(lowering, node);
    if (operand_type(operand)->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)) {
        value_of(lowering, operand);
    }
}

Operand lower_unevaluated(Lowering *lowering, const Node *node) {
    BlockId resumed = suspend(lowering->builder);
    Operand operand = lower_expression(lowering, node);
    switch_to_block(lowering->builder, resumed);
    return operand;
}

bool lower_integer_constant(Lowering *lowering, const Node *node, Value *constant) {
    bool was_static = lowering->body.is_static;
    BlockId resumed = suspend(lowering->builder);
    lowering->body.is_static = true;
    Value value = lower_value(lowering, node);
    lowering->body.is_static = was_static;
    switch_to_block(lowering->builder, resumed);
    if (value.kind == VALUE_INTEGER) {
        *constant = value;
    } else if (!lowering->lacks_headers) {
        give_up(lowering->failure, node->range.first, "expected an integer constant");
    }
    return value.kind == VALUE_INTEGER;
}
