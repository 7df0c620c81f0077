// Declarations of variables, functions and typedef names, at any scope.
#include "analyzer/front/lower/lowering.h"

static void declare_typedef(Lowering *lowering, const Declared *declared) {
    Type *type = make_alias(lowering->types, declared->type, kept_name(lowering, declared->name));
    if (declared->attributes.alignment) {
        type->alignment = declared->attributes.alignment;
    }
    if (type->kind == TYPE_RECORD && has_attribute(&declared->attributes, "transparent_union")) {
        lowering->module->records.items[type->record->index]->is_transparent =
            type->record->is_union;
    }
    scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, declared->name),
                  (Meaning){.kind = MEANS_TYPE, .type = type});
}

static Value add_named_local(Lowering *lowering, const Declared *declared, const Type *type) {
    return new_local(lowering->builder,
                     (Local){
                         .name = kept_name(lowering, declared->name),
                         .type = type,
                         .alignment = declared->attributes.alignment,
                         .attributes = declared->attributes.list,
                         .at = origin_location(lowering->origins, one_token(declared->name)),
                     });
}

static void store_first_value(Lowering *lowering, const Declared *declared, Value address,
                              Value value) {
    emit_access(lowering, OP_STORE, place_at(address, one_token(declared->name)), &value, 1)
        ->is_initialization = true;
}

static Value declare_variable_array(Lowering *lowering, const Declared *declared) {
    const Type *pointer = make_pointer(lowering->types, declared->type);
    Value size = size_of_type(lowering, declared->type);
    Value memory = EMIT(lowering->builder, OP_ALLOCATE, pointer, size)->result;
    Value address = add_named_local(lowering, declared, pointer);
    store_first_value(lowering, declared, address, memory);
    scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, declared->name),
                  (Meaning){.kind = MEANS_VARIABLE_ARRAY, .index = address.local.index});
    if (declared->initializer) {
        reject(lowering, "an array of variable length has an initialiser");
    }
    return memory;
}

// `inferred` is the initial value of an `__auto_type` variable, and else NULL.
static Value declare_fixed_local(Lowering *lowering, const Declared *declared,
                                 const Value *inferred) {
    Value address = add_named_local(lowering, declared, declared->type);
    scope_declare(lowering->scopes, SPACE_ORDINARY, name_number(lowering, declared->name),
                  (Meaning){.kind = MEANS_LOCAL, .index = address.local.index});
    if (inferred) {

        store_first_value(lowering, declared, address,
                          convert(lowering, *inferred, declared->type));
    } else if (declared->initializer) {
        initialize_local(lowering, address.local, declared->initializer, one_token(declared->name));
    }
    return local_address(lowering->builder, address.local);
}

static void declare_local(Lowering *lowering, const Declared *declared, const Value *inferred) {
    bool gets_length = declared->type->kind == TYPE_ARRAY && declared->initializer;
    if (declared->type->kind == TYPE_VOID ||
        (!type_is_complete(declared->type) && !gets_length && !lowering->lacks_headers)) {
        give_up(lowering->failure, declared->name, "`%s` has an incomplete type",
                kept_name(lowering, declared->name));
    }
    Value address = type_is_variable(declared->type)
                        ? declare_variable_array(lowering, declared)
                        : declare_fixed_local(lowering, declared, inferred);
    if (declared->attributes.cleanup) {
        add_cleanup(lowering, declared->attributes.cleanup, address, one_token(declared->name));
    }
}

static bool is_automatic(const Lowering *lowering, const Specifiers *specifiers) {
    return lowering->scopes->depth > 0 &&
           !(specifiers->flags & (SPECIFIER_FLAG(TOKEN_STATIC) | SPECIFIER_FLAG(TOKEN_EXTERN) |
                                  SPECIFIER_FLAG(TOKEN_TYPEDEF)));
}

static void declare(Lowering *lowering, const Declared *declared) {
    name_record(lowering, declared->type, kept_name(lowering, declared->name));
    if (declared_with(declared, TOKEN_TYPEDEF)) {
        declare_typedef(lowering, declared);
    } else if (declared->type->kind == TYPE_FUNCTION) {
        declare_function(lowering, declared);
    } else if (is_automatic(lowering, declared->specifiers)) {
        declare_local(lowering, declared, NULL);
    } else if (type_is_variable(declared->type)) {
        reject(lowering, "a static array has a variable length");
    } else {
        GlobalId global = declare_global(lowering, declared);
        if (declared->initializer) {
            initialize_global(lowering, global, declared->initializer);
        }
    }
}

// gcc's <stdatomic.h> passes each object's address through a variable, which would hide from passes
// and from users which object is accessed.
static bool is_atomic_macro_pointer(const char *name) {
    return starts_with(name, "__atomic_") && ends_with(name, "_ptr");
}

static void declare_inferred(Lowering *lowering, const Specifiers *specifiers,
                             const Node *declarator) {
    if (declarator->kind != NODE_INITIALIZED || declarator->children[0]->kind != NODE_LEAF) {
        reject(lowering, "`__auto_type` needs a plain variable with an initialiser");
    }
    bool is_local = is_automatic(lowering, specifiers);
    BlockId resumed = is_local ? lowering->builder->current : suspend(lowering->builder);
    Value value = lower_value(lowering, declarator->children[1]);
    Declared declared = read_declarator(
        lowering, specifiers,
        make_qualified(lowering->types, value.type, qualifiers_of(specifiers->flags)), declarator);
    if (is_local && is_atomic_macro_pointer(kept_name(lowering, declared.name))) {
        scope_declare(
            lowering->scopes, SPACE_ORDINARY, name_number(lowering, declared.name),
            (Meaning){.kind = MEANS_VALUE, .value = value, .stands_for = declared.initializer});
    } else if (is_local) {
        declare_local(lowering, &declared, &value);
    } else {
        switch_to_block(lowering->builder, resumed);
        declare(lowering, &declared);
    }
}

void lower_declaration(Lowering *lowering, const Node *declaration) {
    const Specifiers *specifiers = specifiers_of(declaration);
    if (specifiers->base == TOKEN_LABEL) {
        for (uint32_t i = 1; i < declaration->count; i++) {
            declare_local_label(lowering, declaration->children[i]->piece->token);
        }
        return;
    }
    bool stands_alone = node_is_absent(declaration->children[1]);
    const Type *base = specified_type(lowering, specifiers, stands_alone);
    for (uint32_t i = 1; i < declaration->count && !stands_alone; i++) {
        lowering->builder->here = declaration->children[i]->range;
        if (base) {
            Declared declared =
                read_declarator(lowering, specifiers, base, declaration->children[i]);
            declare(lowering, &declared);
        } else {
            declare_inferred(lowering, specifiers, declaration->children[i]);
        }
    }
}
