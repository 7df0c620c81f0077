// Declarators: how pointers, arrays and functions are derived from a specified type.
#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lowering.h"
#include "analyzer/ir/attributes.h"

// Taken for an array whose length a missing header defines.
enum {
    OPAQUE_LENGTH = 256
};

const Specifiers *specifiers_of(const Node *declaration) {
    static const Specifiers implicit_int = {.base = TOKEN_END};
    const Specifiers *specifiers = declaration->children[0]->piece->specifiers;
    return specifiers ? specifiers : &implicit_int;
}

static const Node *inner_declarator(const Node *declarator) {
    bool has_inner =
        declarator->kind == NODE_POINTER ? declarator->count > 0 : declarator->starts_with_child;
    return declarator->kind != NODE_LEAF && has_inner ? declarator->children[0] : NULL;
}

static const Type *variable_array(Lowering *lowering, const Type *element, Value length) {
    Value extent = new_local(lowering->builder, (Local){.type = size_type(lowering)});
    emit_store(lowering->builder, extent, convert(lowering, length, size_type(lowering)));
    Type *array = make_array(lowering->types, element, LENGTH_VARIABLE, 0);
    array->extent = lowering->body.extents.count;
    vec_push(lowering->scratch, &lowering->body.extents, extent);
    return array;
}

static const Type *derive_array(Lowering *lowering, const Type *element, const Node *declarator) {
    if (element->kind == TYPE_FUNCTION || element->kind == TYPE_VOID) {
        reject(lowering, "an array's elements are no objects");
    }
    if (declarator->count == declarator->starts_with_child) {
        return make_array(lowering->types, element, LENGTH_UNKNOWN, 0);
    }
    uint32_t opaque_uses = lowering->opaque_uses;
    const Node *node = declarator->children[declarator->count - 1];
    Value length = integer_value(size_type(lowering), OPAQUE_LENGTH);
    if (lowering->scopes->depth == 0) {
        lower_integer_constant(lowering, node, &length);
    } else {
        length = lower_value(lowering, node);
    }
    if (lowering->lacks_headers && lowering->opaque_uses != opaque_uses) {
        return make_array(lowering->types, element, LENGTH_FIXED, OPAQUE_LENGTH);
    }
    if (!type_is_integer(length.type)) {
        reject(lowering, "an array's length is no integer");
    }
    if (length.kind != VALUE_INTEGER) {
        return variable_array(lowering, element, length);
    }
    uint64_t size = type_size(element);
    if ((uint64_t)length.integer > MOST_OBJECT_SIZE / (size ? size : 1)) {
        reject(lowering, "an array's length is negative or too large");
    }
    return make_array(lowering->types, element, LENGTH_FIXED, (uint64_t)length.integer);
}

static void add_parameter(Lowering *lowering, Type *function, const Node *node) {
    Declared parameter = read_parameter(lowering, node);
    if (parameter.type->kind == TYPE_VOID) {
        return;
    }
    if (parameter.name) {
        scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, parameter.name),
                      (Meaning){.kind = MEANS_PARAMETER, .type = parameter.type});
    }
    unsigned depth = type_depth(parameter.type) + 1;
    function->depth = depth > function->depth ? depth : function->depth;
    vec_push(lowering->keep, &function->parameters,
             make_unqualified(lowering->types, parameter.type));
}

static const Type *derive_function(Lowering *lowering, const Type *result, const Node *declarator) {
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION) {
        reject(lowering, "a function returns an array or a function");
    }
    Type *function =
        make_type(lowering->types, &(Type){.kind = TYPE_FUNCTION,
                                           .target = make_unqualified(lowering->types, result)});
    BlockId resumed = suspend(lowering->builder);
    scope_open(lowering->scopes);
    for (uint32_t i = declarator->starts_with_child; i < declarator->count; i++) {
        const Node *parameter = declarator->children[i];
        if (parameter->kind == NODE_ELLIPSIS) {
            function->has_prototype = function->is_variadic = true;
        } else if (parameter->children[0]->piece->specifiers) {
            function->has_prototype = true;
            add_parameter(lowering, function, parameter);
        }
    }
    scope_close(lowering->scopes);
    switch_to_block(lowering->builder, resumed);
    return function;
}

static void derive(Lowering *lowering, Declared *declared, const Node *declarator,
                   bool is_parameter) {
    const Node *inner = inner_declarator(declarator);
    if (declarator->kind == NODE_POINTER) {
        declared->type =
            make_qualified(lowering->types, make_pointer(lowering->types, declared->type),
                           qualifiers_of(declarator->piece->qualifiers));
    } else if (declarator->kind == NODE_FUNCTION) {
        declared->type = derive_function(lowering, declared->type, declarator);
        declared->function = declarator;
    } else if (is_parameter && inner && inner->kind == NODE_LEAF) {
        declared->type = make_pointer(lowering->types, declared->type);
    } else {
        declared->type = derive_array(lowering, declared->type, declarator);
    }
}

static const char *parameter_name(Lowering *lowering, const Node *parameter) {
    for (const Node *part = parameter->count > 1 ? parameter->children[1] : NULL; part;
         part = inner_declarator(part)) {
        if (part->kind == NODE_LEAF && part->piece->token) {
            return kept_name(lowering, part->piece->token);
        }
    }
    return NULL;
}

static void note_parameter_names(Lowering *lowering, Declared *declared) {
    const Node *list = declared->function;
    vec_each(attribute, &declared->attributes.list) {
        if (!attribute->arguments.count || !attribute_is_annotation(attribute->name)) {
            continue;
        }
        for (uint32_t i = list->starts_with_child; i < list->count; i++) {
            vec_push(lowering->keep, &attribute->parameters,
                     parameter_name(lowering, list->children[i]));
        }
    }
}

static Declared read_any_declarator(Lowering *lowering, const Specifiers *specifiers,
                                    const Type *base, const Node *declarator, bool is_parameter) {
    Declared declared = {.specifiers = specifiers};
    if (declarator && declarator->kind == NODE_INITIALIZED) {
        declared.initializer = declarator->children[1];
        declarator = declarator->children[0];
    }
    for (const Node *part = declarator; part; part = inner_declarator(part)) {
        if (part->kind == NODE_LEAF) {
            declared.name = part->piece->token;
            declared.extras = part->piece->extras;
        }
    }
    if (!base) {
        reject(lowering, "`__auto_type` needs a variable with an initialiser");
    }
    read_attributes(lowering, specifiers->attributes, &declared.attributes);
    read_attributes(lowering, declared.extras ? declared.extras->attributes : NULL,
                    &declared.attributes);
    declared.type = attributed_type(lowering, base, &declared.attributes);
    for (const Node *part = declarator; part; part = inner_declarator(part)) {
        if (part->kind != NODE_LEAF) {
            derive(lowering, &declared, part, is_parameter);
        }
        if (type_depth(declared.type) > MOST_TYPE_DEPTH) {
            reject(lowering, "a type is nested more than %d deep", MOST_TYPE_DEPTH);
        }
    }
    if (declared.function && declared.type->kind == TYPE_FUNCTION) {
        note_parameter_names(lowering, &declared);
    }
    return declared;
}

Declared read_declarator(Lowering *lowering, const Specifiers *specifiers, const Type *base,
                         const Node *declarator) {
    return read_any_declarator(lowering, specifiers, base, declarator, false);
}

Declared read_parameter(Lowering *lowering, const Node *parameter) {
    const Specifiers *specifiers = specifiers_of(parameter);
    Declared declared =
        read_any_declarator(lowering, specifiers, specified_type(lowering, specifiers, false),
                            parameter->count > 1 ? parameter->children[1] : NULL, true);
    declared.type = make_decayed(lowering->types, declared.type);
    return declared;
}

const Type *read_type_name(Lowering *lowering, const Node *type_name) {
    const Specifiers *specifiers = specifiers_of(type_name);
    return read_declarator(lowering, specifiers, specified_type(lowering, specifiers, false),
                           type_name->count > 1 ? type_name->children[1] : NULL)
        .type;
}

const Type *type_of_node(Lowering *lowering, const Node *node) {
    return node_is_type(node) ? read_type_name(lowering, node->children[0])
                              : operand_type(lower_unevaluated(lowering, node));
}

Value size_of_type(Lowering *lowering, const Type *type) {
    if (!type_is_variable(type)) {
        bool is_one_byte = type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION;
        if (!is_one_byte && !type_is_complete(type)) {
            lowering->opaque_uses++;
            return ill_typed(lowering, "the size of an incomplete type", size_type(lowering), NULL,
                             0);
        }
        return integer_value(size_type(lowering), is_one_byte ? 1 : (int64_t)type_size(type));
    }
    Value length = integer_value(size_type(lowering), (int64_t)type->length);
    if (type->length_kind == LENGTH_VARIABLE) {
        if (type->extent >= lowering->body.extents.count) {
            reject(lowering, "an array's variable length is out of scope");
        }
        length = emit_load(lowering->builder, lowering->body.extents.items[type->extent]);
    }
    return emit_binary(lowering->builder, OPERATOR_MULTIPLY, length,
                       size_of_type(lowering, type->target));
}
