#include "analyzer/front/lower/types.h"

// Besides these, a set of qualifiers names the derivation that leaves a type with just those.
enum {
    DERIVED_POINTER = 8,
    DERIVATION_KINDS = 16
};

Types types_create(Arena *keep, Arena *scratch, const Target *target) {
    Type *opaque = arena_copy(keep, &target->basics[BASIC_LONG], sizeof *opaque);
    opaque->keyword = arena_strdup(keep, opaque->keyword); // Its address marks all copies.
    return (Types){.keep = keep, .scratch = scratch, .target = target, .opaque = opaque};
}

unsigned type_depth(const Type *type) {
    return type->kind == TYPE_RECORD ? type->record->depth : type->depth;
}

Type *make_type(Types *types, const Type *model) {
    Type *type = arena_copy(types->keep, model, sizeof *model);
    if (type->kind == TYPE_RECORD) {
        vec_push(types->keep, &types->record_types, type);
    }
    if (type->target && type->depth == 0) {
        bool ends_at_record = type->kind == TYPE_POINTER && type->target->kind == TYPE_RECORD;
        type->depth = ends_at_record ? 1 : type_depth(type->target) + 1;
    }
    return type;
}

// Where the derived type is kept: NULL at first. Valid until the next derivation.
static const Type **derivation(Types *types, const Type *type, unsigned kind) {
    uint64_t key = (uint64_t)(uintptr_t)type * DERIVATION_KINDS + kind;
    uint32_t index =
        int_map_get_or_put(types->scratch, &types->derivations, key, types->derived.count);
    if (index == types->derived.count) {
        vec_push(types->scratch, &types->derived, NULL);
    }
    return &types->derived.items[index];
}

const Type *make_pointer(Types *types, const Type *target) {
    const Type **known = derivation(types, target, DERIVED_POINTER);
    if (!*known) {
        uint32_t size = types->target->pointer_size;
        *known = make_type(
            types,
            &(Type){.kind = TYPE_POINTER, .target = target, .size = size, .alignment = size});
    }
    return *known;
}

Type *make_array(Types *types, const Type *element, LengthKind kind, uint64_t length) {
    return make_type(types, &(Type){.kind = TYPE_ARRAY,
                                    .target = element,
                                    .length_kind = kind,
                                    .length = length,
                                    .size = length * type_size(element),
                                    .alignment = type_alignment(element)});
}

const Type *make_complex(Types *types, const Type *part) {
    return make_type(types, &(Type){.kind = TYPE_COMPLEX,
                                    .target = part,
                                    .size = 2 * part->size,
                                    .alignment = part->alignment});
}

const Type *make_vector(Types *types, const Type *lane, uint64_t size) {
    return make_type(types, &(Type){.kind = TYPE_VECTOR,
                                    .target = make_unqualified(types, lane),
                                    .qualifiers = lane->qualifiers,
                                    .length = size / lane->size,
                                    .size = size,
                                    .alignment = (uint32_t)size});
}

Type *make_alias(Types *types, const Type *type, const char *name) {
    Type *alias = make_type(types, type);
    alias->alias = name;
    alias->aliased = type;
    return alias;
}

static const Type *with_qualifiers(Types *types, const Type *type, unsigned qualifiers) {
    if (type->qualifiers == qualifiers) {
        return type;
    }
    const Type **known = derivation(types, type, qualifiers);
    if (!*known) {
        Type *made = make_type(types, type);
        uint64_t size = type_size(type);
        made->qualifiers = (uint8_t)qualifiers;
        if ((qualifiers & QUALIFIER_ATOMIC) && size > type_alignment(type) &&
            integer_of_size(types, size, false)) {
            made->alignment = (uint32_t)size;
        }
        *known = made;
    }
    return *known;
}

const Type *make_qualified(Types *types, const Type *type, unsigned qualifiers) {
    if (qualifiers == 0 || type->kind == TYPE_FUNCTION) {
        return type;
    }
    if (type->kind != TYPE_ARRAY) {
        return with_qualifiers(types, type, type->qualifiers | qualifiers);
    }
    Type *array = make_type(types, type);
    array->target = make_qualified(types, type->target, qualifiers);
    return array;
}

const Type *make_unqualified(Types *types, const Type *type) {
    return with_qualifiers(types, type, 0);
}

const Type *make_decayed(Types *types, const Type *type) {
    if (type->kind == TYPE_ARRAY) {
        return make_pointer(types, type->target);
    }
    bool decays = type->kind == TYPE_FUNCTION ||
                  (type->kind == TYPE_VA_LIST && types->target->va_list_is_array);
    return decays ? make_pointer(types, type) : type;
}

const Type *integer_of_size(const Types *types, uint64_t size, bool is_signed) {
    for (Basic basic = BASIC_SIGNED_CHAR; basic <= BASIC_INT128; basic += 2) {
        if (basic_type(types, basic)->size == size) {
            return basic_type(types, basic + !is_signed);
        }
    }
    return NULL;
}

bool type_is_complete(const Type *type) {
    if (type->kind == TYPE_ARRAY) {
        return type->length_kind != LENGTH_UNKNOWN;
    }
    return type->kind == TYPE_RECORD ? type->record->is_complete : type->kind != TYPE_VOID;
}

bool types_compatible(const Type *left, const Type *right) {
    if (!type_same(left, right)) {
        return false;
    }
    for (; left && right; left = left->target, right = right->target) {
        if (left->qualifiers != right->qualifiers) {
            return false;
        }
    }
    return true;
}

const Type *promoted_type(const Types *types, const Type *type) {
    const Type *integer = basic_type(types, BASIC_INT);
    return type_is_integer(type) && type->rank < integer->rank ? integer : type;
}

static const Type *common_integer(const Types *types, const Type *left, const Type *right) {
    if (left->is_signed == right->is_signed) {
        return left->rank >= right->rank ? left : right;
    }
    const Type *with_sign = left->is_signed ? left : right;
    const Type *without = left->is_signed ? right : left;
    if (without->rank >= with_sign->rank) {
        return without;
    }
    return with_sign->size > without->size
               ? with_sign
               : basic_type(types, BASIC_UNSIGNED_CHAR + 2 * (with_sign->rank - 1));
}

const Type *common_type(Types *types, const Type *left, const Type *right) {
    if (left->kind == TYPE_COMPLEX || right->kind == TYPE_COMPLEX) {
        return make_complex(types, common_type(types, left->target ? left->target : left,
                                               right->target ? right->target : right));
    }
    if (left->kind == TYPE_FLOAT && right->kind == TYPE_FLOAT) {
        return left->rank >= right->rank ? left : right;
    }
    if (left->kind == TYPE_FLOAT || right->kind == TYPE_FLOAT) {
        return left->kind == TYPE_FLOAT ? left : right;
    }
    return common_integer(types, promoted_type(types, left), promoted_type(types, right));
}
