// Expressions that name a place: identifiers, members and subscripts.
#include "analyzer/front/lower/lowering.h"

static Operand lower_undeclared(Lowering *lowering, uint32_t token) {
    const char *name = kept_name(lowering, token);
    if (same_string(name, "__func__") || same_string(name, "__FUNCTION__") ||
        same_string(name, "__PRETTY_FUNCTION__")) {
        Text text = {.arena = lowering->scratch};
        text_add(&text, lowering->body.name ? lowering->body.name : "");
        return string_place(
            lowering, make_qualified(lowering->types, basic(lowering, BASIC_CHAR), QUALIFIER_CONST),
            &text);
    }
    if (same_string(name, "true") || same_string(name, "false")) {
        return plain(integer_value(basic(lowering, BASIC_BOOL), same_string(name, "true")));
    }
    if (same_string(name, "nullptr")) {
        return plain(integer_value(void_pointer(lowering), 0));
    }
    const Meaning *linked = lowering->linked[name_number(lowering, token)];
    if (linked && linked->kind == MEANS_FUNCTION) {
        return place_at(function_address(lowering, (FunctionId){linked->index}), one_token(token));
    }
    if (!lowering->lacks_headers) {
        give_up(lowering->failure, token, "`%s` is not declared", name);
    }
    lowering->opaque_uses++;
    return plain(emit_unknown(lowering->builder, name, lowering->types->opaque, NULL, 0));
}

Operand lower_name(Lowering *lowering, uint32_t token) {
    const Meaning *meaning =
        scope_find(lowering->scopes, SPACE_ORDINARY, name_number(lowering, token));
    if (!meaning) {
        return lower_undeclared(lowering, token);
    }
    TokenRange range = one_token(token);
    switch (meaning->kind) {
    case MEANS_LOCAL:
        return place_at(local_address(lowering->builder, (LocalId){meaning->index}), range);
    case MEANS_VARIABLE_ARRAY:
        return place_at(emit_load(lowering->builder,
                                  local_address(lowering->builder, (LocalId){meaning->index})),
                        range);
    case MEANS_PARAMETER:
        return place_at(integer_value(make_pointer(lowering->types, meaning->type), 0), range);
    case MEANS_GLOBAL:
        return place_at(global_address(lowering, (GlobalId){meaning->index}), range);
    case MEANS_FUNCTION:
        return place_at(function_address(lowering, (FunctionId){meaning->index}), range);
    case MEANS_CONSTANT:
        return plain(integer_value(meaning->type, meaning->constant));
    case MEANS_VALUE:
        return plain(meaning->value);
    case MEANS_TYPE:
    case MEANS_LABEL:
        break;
    }
    reject(lowering, "`%s` is a type, not a value", kept_name(lowering, token));
}

const Field *find_member(const Record *record, const char *name) {
    vec_each(field, &record->fields) {
        // The names of one unit are interned.
        if (field->name
                ? field->name == name
                : field->type->kind == TYPE_RECORD && find_member(field->type->record, name)) {
            return field;
        }
    }
    return NULL;
}

static Operand unknown_member(Lowering *lowering, Value object, const char *name,
                              TokenRange range) {
    const Type *type = object.type->target;
    if (!lowering->lacks_headers) {
        reject(lowering, "`%s` has no member `%s`", type_spelling(lowering->scratch, type), name);
    }
    lowering->opaque_uses++;
    return place_at(emit_unknown(lowering->builder, origin_spelling(lowering->origins, range),
                                 make_pointer(lowering->types, lowering->types->opaque), &object,
                                 1),
                    range);
}

Operand lower_member(Lowering *lowering, const Node *node) {
    Operand object = lower_expression(lowering, node->children[0]);
    bool is_indirect = node_token(lowering, node) == TOKEN_ARROW;
    Value address = is_indirect ? as_pointer(lowering, value_of(lowering, object))
                                : as_place(lowering, object).value;
    const char *name = kept_name(lowering, node->children[1]->piece->token);
    for (;;) {
        const Type *type = address.type->target;
        const Field *field = type->kind == TYPE_RECORD && type->record->is_complete
                                 ? find_member(type->record, name)
                                 : NULL;
        if (!field) {
            return unknown_member(lowering, address, name, node->range);
        }
        address = emit_field(lowering->builder, address, field);
        if (field->name) {
            Operand member = place_at(address, node->range);
            member.bit_field = field->is_bit_field ? field : NULL;
            return member;
        }
    }
}

Operand lower_subscript(Lowering *lowering, const Node *node) {
    Operand base = lower_expression(lowering, node->children[0]);
    const Type *type = operand_type(base);
    if (type->kind == TYPE_VECTOR) {
        base = plain(emit_convert(lowering->builder, as_place(lowering, base).value,
                                  make_pointer(lowering->types, type->target)));
    }
    bool is_array = type->kind == TYPE_ARRAY && !type_is_variable(type->target);
    Value pointer = is_array ? base.value : value_of(lowering, base);
    Value index = lower_value(lowering, node->children[1]);
    if (is_array && type_is_integer(index.type)) {
        return place_at(emit_element(lowering->builder, pointer, index), node->range);
    }
    if (index.type->kind == TYPE_POINTER) {
        return place_at(move_pointer(lowering, index, pointer), node->range);
    }
    return place_at(move_pointer(lowering, as_pointer(lowering, pointer), index), node->range);
}
