// Calls, and the constructs that the token pass writes as calls.
#include "analyzer/front/lower/lowering.h"

void require_arguments(Lowering *lowering, const Node *call, uint32_t count) {
    if (call->count - 1 < count) {
        reject(lowering, "a call has too few arguments");
    }
}

Value emit_call(Lowering *lowering, const Value *operands, uint32_t count, const char *callee,
                const char *const *spellings) {
    const Type *type = operands[0].type->target;
    Instruction *call = emit(lowering->builder, OP_CALL, type->target, operands, count);
    call->type = type;
    call->spelling = callee;
    call->argument_spellings = spellings;
    Value result = call->result;
    if (operands[0].kind == VALUE_FUNCTION &&
        lowering->module->functions.items[operands[0].function.index].is_noreturn) {
        emit_unreachable(lowering->builder);
    }
    return result;
}

static Value pass_argument(Lowering *lowering, const Type *callee, uint32_t index, Value value) {
    if (index >= callee->parameters.count) {
        bool is_narrow = value.type->kind == TYPE_FLOAT && value.type->size == sizeof(float);
        require_value(lowering, value);
        return is_narrow ? convert(lowering, value, basic(lowering, BASIC_DOUBLE))
                         : promote(lowering, value);
    }
    const Type *type = callee->parameters.items[index];
    if (type->kind == TYPE_RECORD && type->record->is_transparent && type->record->fields.count &&
        value.type->kind != TYPE_RECORD) {
        type = type->record->fields.items[0].type;
    }
    return convert(lowering, value, type);
}

static const Type *unprototyped(Lowering *lowering) {
    return make_type(lowering->types,
                     &(Type){.kind = TYPE_FUNCTION,
                             .target = lowering->lacks_headers ? lowering->types->opaque
                                                               : basic(lowering, BASIC_INT)});
}

static ValueVec lower_arguments(Lowering *lowering, const Node *call, uint32_t first) {
    ValueVec values = {0};
    for (uint32_t i = first; i < call->count; i++) {
        const Node *argument = call->children[i];
        vec_push(lowering->scratch, &values,
                 node_is_type(argument) ? ill_typed(lowering, "a type as an argument",
                                                    lowering->types->opaque, NULL, 0)
                                        : lower_value(lowering, argument));
    }
    return values;
}

static Value as_function(Lowering *lowering, Value callee) {
    if (callee.type->kind == TYPE_POINTER && callee.type->target->kind == TYPE_FUNCTION) {
        return callee;
    }
    return ill_typed(lowering, "a call of what is no function",
                     make_pointer(lowering->types, unprototyped(lowering)), &callee, 1);
}

// The arguments are the values of the call's last children.
static Value call_with(Lowering *lowering, Value callee, const Node *call,
                       const ValueVec *arguments) {
    const Type *type = callee.type->target;
    uint32_t count = arguments->count;
    if (count < type->parameters.count ||
        (type->has_prototype && !type->is_variadic && count > type->parameters.count)) {
        reject(lowering, "a call has too %s arguments",
               count < type->parameters.count ? "few" : "many");
    }
    Value *operands = arena_array(lowering->scratch, Value, count + 1);
    const char **spellings = arena_array(lowering->keep, const char *, count);
    operands[0] = callee;
    for (uint32_t i = 0; i < count; i++) {
        operands[i + 1] = pass_argument(lowering, type, i, arguments->items[i]);
        spellings[i] =
            origin_spelling(lowering->origins, call->children[call->count - count + i]->range);
    }
    return emit_call(lowering, operands, count + 1,
                     origin_spelling(lowering->origins, call->children[0]->range), spellings);
}

static Value call_value(Lowering *lowering, Value callee, const Node *call) {
    callee = as_function(lowering, callee);
    ValueVec arguments = lower_arguments(lowering, call, 1);
    return call_with(lowering, callee, call, &arguments);
}

static Value call_overloaded(Lowering *lowering, const ValueVec *functions, const Node *call,
                             uint32_t first_argument) {
    ValueVec arguments = lower_arguments(lowering, call, first_argument);
    return call_with(lowering, choose_overload(lowering, functions, &arguments), call, &arguments);
}

// `__builtin_tgmath(functions..., arguments...)`
static Value call_type_generic(Lowering *lowering, const Node *call) {
    ValueVec functions = {0};
    do {
        require_arguments(lowering, call, functions.count + 1);
        vec_push(lowering->scratch, &functions,
                 as_function(lowering, lower_value(lowering, call->children[functions.count + 1])));
    } while (1 + functions.count + functions.items[0].type->target->parameters.count < call->count);
    return call_overloaded(lowering, &functions, call, functions.count + 1);
}

static Value call_unknown_builtin(Lowering *lowering, const char *name, const Node *call) {
    ValueVec operands = {0};
    for (uint32_t i = 1; i < call->count; i++) {
        Value value = node_is_type(call->children[i]) ? void_value(lowering->builder)
                                                      : lower_value(lowering, call->children[i]);
        if (value.kind != VALUE_NONE) {
            vec_push(lowering->scratch, &operands, value);
        }
    }
    // Most are machine instructions on vectors, and give what they take.
    bool is_vector = operands.count && operands.items[0].type->kind == TYPE_VECTOR;
    return emit_unknown(lowering->builder, name,
                        is_vector ? operands.items[0].type : lowering->types->opaque,
                        operands.items, operands.count);
}

// `__builtin___memcpy_chk(to, from, size, limit)` is lowered as `__builtin_memcpy(to, from, size)`.
static Value call_unfortified(Lowering *lowering, uint32_t token, const Fortified *fortified,
                              const Node *call) {
    require_arguments(lowering, call, fortified->kept + fortified->dropped);
    const Node **children = arena_array(lowering->scratch, const Node *, call->count);
    Node shorter = *call;
    shorter.children = children;
    shorter.count = 0;
    for (uint32_t i = 0; i < call->count; i++) {
        if (i <= fortified->kept || i > fortified->kept + fortified->dropped) {
            children[shorter.count++] = call->children[i];
        }
    }
    FunctionId id =
        declare_implicitly(lowering, token, known_signature(lowering, fortified->plain));
    Function *function = &lowering->module->functions.items[id.index];
    function->name = function->symbol = fortified->plain;
    return call_value(lowering, function_address(lowering, id), &shorter);
}

static Operand call_name(Lowering *lowering, uint32_t token, const Node *call) {
    const char *name = kept_name(lowering, token);
    const Meaning *meaning =
        scope_find(lowering->scopes, SPACE_ORDINARY, name_number(lowering, token));
    bool may_be_builtin =
        !meaning || (meaning->kind == MEANS_FUNCTION &&
                     lowering->module->functions.items[meaning->index].linkage == LINKAGE_EXTERNAL);
    Operand result = {0};
    if (may_be_builtin && (lower_builtin(lowering, name, call, &result) ||
                           lower_atomic_builtin(lowering, name, call, &result.value))) {
        return result;
    }
    ValueVec overloads = overloads_of(lowering, token);
    if (overloads.count) {
        return plain(call_overloaded(lowering, &overloads, call, 1));
    }
    if (same_string(name, "__builtin_tgmath")) {
        return plain(call_type_generic(lowering, call));
    }
    if (meaning) {
        return plain(call_value(lowering, lower_value(lowering, call->children[0]), call));
    }
    const Fortified *fortified = find_fortified(name);
    if (fortified) {
        return plain(call_unfortified(lowering, token, fortified, call));
    }
    const Type *type = known_signature(lowering, name);
    if (!type && starts_with(name, "__builtin_")) {
        return plain(call_unknown_builtin(lowering, name, call));
    }
    lowering->opaque_uses += !type;
    bool fits = type && (type->is_variadic
                             ? call->count > type->parameters.count
                             : call->count == type->parameters.count + 1 || !type->has_prototype);
    return plain(call_value(
        lowering,
        function_address(lowering,
                         declare_implicitly(lowering, token, fits ? type : unprototyped(lowering))),
        call));
}

static Operand lower_generic(Lowering *lowering, const Node *call) {
    const Type *type = make_unqualified(
        lowering->types, make_decayed(lowering->types, type_of_node(lowering, call->children[1])));
    const Node *chosen = NULL;
    for (uint32_t i = 2; i + 1 < call->count; i += 2) {
        const Node *association = call->children[i];
        if (node_is_type(association) ? types_compatible(type_of_node(lowering, association), type)
                                      : !chosen) {
            chosen = call->children[i + 1];
        }
    }
    if (!chosen) {
        return plain(ill_typed(lowering, "a `_Generic` that has no fitting type",
                               lowering->types->opaque, NULL, 0));
    }
    return lower_expression(lowering, chosen);
}

static Value lower_offsetof(Lowering *lowering, const Node *call) {
    Value object =
        integer_value(make_pointer(lowering->types, type_of_node(lowering, call->children[1])), 0);
    Value outer = lowering->body.offsetof_object;
    lowering->body.offsetof_object = object;
    Operand member = lower_expression(lowering, call->children[2]);
    lowering->body.offsetof_object = outer;
    return convert(lowering, member.value, size_type(lowering));
}

Operand lower_call(Lowering *lowering, const Node *call) {
    const Node *callee = call->children[0];
    switch (callee->kind == NODE_LEAF ? node_token(lowering, callee) : TOKEN_END) {
    case TOKEN_IDENTIFIER:
        return call_name(lowering, callee->piece->token, call);
    case TOKEN_GENERIC:
        return lower_generic(lowering, call);
    case TOKEN_OFFSETOF:
        return plain(lower_offsetof(lowering, call));
    case TOKEN_ASM:
        lower_assembly(lowering, call);
        return plain(void_value(lowering->builder));
    default:
        return plain(call_value(lowering, lower_value(lowering, callee), call));
    }
}
