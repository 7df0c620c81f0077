// The type that a list of declaration specifiers names.
#include "analyzer/front/lower/lowering.h"

unsigned qualifiers_of(uint32_t specifier_flags) {
    return (specifier_flags & SPECIFIER_FLAG(TOKEN_CONST) ? QUALIFIER_CONST : 0) |
           (specifier_flags & SPECIFIER_FLAG(TOKEN_VOLATILE) ? QUALIFIER_VOLATILE : 0) |
           (specifier_flags & SPECIFIER_FLAG(TOKEN_ATOMIC) ? QUALIFIER_ATOMIC : 0);
}

static Basic keyword_type(const Specifiers *specifiers) {
    uint32_t flags = specifiers->flags;
    bool is_unsigned = flags & SPECIFIER_FLAG(TOKEN_UNSIGNED);
    switch (specifiers->base) {
    case TOKEN_VOID:
        return BASIC_VOID;
    case TOKEN_BOOL:
        return BASIC_BOOL;
    case TOKEN_CHAR:
        return is_unsigned                            ? BASIC_UNSIGNED_CHAR
               : flags & SPECIFIER_FLAG(TOKEN_SIGNED) ? BASIC_SIGNED_CHAR
                                                      : BASIC_CHAR;
    case TOKEN_INT128:
        return BASIC_INT128 + is_unsigned;
    case TOKEN_FLOAT:
        return BASIC_FLOAT;
    case TOKEN_DOUBLE:
        return specifiers->longs ? BASIC_LONG_DOUBLE : BASIC_DOUBLE;
    default:
        break;
    }
    if (flags & SPECIFIER_FLAG(TOKEN_SHORT)) {
        return BASIC_SHORT + is_unsigned;
    }
    if (specifiers->longs) {
        return (specifiers->longs > 1 ? BASIC_LONG_LONG : BASIC_LONG) + is_unsigned;
    }
    return specifiers->base == TOKEN_END && (flags & SPECIFIER_FLAG(TOKEN_COMPLEX))
               ? BASIC_DOUBLE
               : BASIC_INT + is_unsigned;
}

static const Type *named_type(Lowering *lowering, uint32_t token) {
    const Meaning *meaning =
        scope_find(lowering->scopes, SPACE_ORDINARY, name_number(lowering, token));
    if (meaning && meaning->kind == MEANS_TYPE) {
        return meaning->type;
    }
    const char *name = kept_name(lowering, token);
    for (const BuiltinTypeName *builtin = builtin_type_names; builtin->name; builtin++) {
        if (same_string(builtin->name, name)) {
            return basic(lowering, builtin->basic);
        }
    }
    if (!lowering->lacks_headers) {
        give_up(lowering->failure, token, "unknown type name `%s`", name);
    }
    return make_alias(lowering->types, lowering->types->opaque, name);
}

static const Type *operand_of(Lowering *lowering, const Specifiers *specifiers) {
    return type_of_node(lowering, specifiers->body->block->children[0]->children[0]);
}

static const Type *base_type(Lowering *lowering, const Specifiers *specifiers, bool stands_alone) {
    switch (specifiers->base) {
    case TOKEN_IDENTIFIER:
        return named_type(lowering, specifiers->name);
    case TOKEN_STRUCT:
    case TOKEN_UNION:
    case TOKEN_ENUM:
        return tagged_type(lowering, specifiers, stands_alone);
    case TOKEN_TYPEOF:
        return operand_of(lowering, specifiers);
    case TOKEN_TYPEOF_UNQUALIFIED:
        return make_unqualified(lowering->types, operand_of(lowering, specifiers));
    case TOKEN_ATOMIC:
        return make_qualified(lowering->types, operand_of(lowering, specifiers), QUALIFIER_ATOMIC);
    default:
        return basic(lowering, keyword_type(specifiers));
    }
}

const Type *specified_type(Lowering *lowering, const Specifiers *specifiers, bool stands_alone) {
    if (specifiers->base == TOKEN_AUTO_TYPE) {
        return NULL;
    }
    const Type *type = base_type(lowering, specifiers, stands_alone);
    if ((specifiers->flags & SPECIFIER_FLAG(TOKEN_COMPLEX)) &&
        (type->kind == TYPE_FLOAT || type->kind == TYPE_INTEGER)) {
        type = make_complex(lowering->types, type);
    }
    return make_qualified(lowering->types, type, qualifiers_of(specifiers->flags));
}
