// Making the types of one unit, and C's rules for combining them.
#pragma once

#include "analyzer/front/target.h"

typedef Vec(Type *) MutableTypeVec;

typedef struct {
    Arena *keep, *scratch;
    const Target *target;
    // Stands for any type of a missing header. It acts as a `long` that can be used in any way.
    const Type *opaque;
    MutableTypeVec record_types; // In `keep`: each type that names a record, for the linker.
    IntMap derivations;
    TypeVec derived;
} Types;

Types types_create(Arena *keep, Arena *scratch, const Target *target);

static inline const Type *basic_type(const Types *types, Basic basic) {
    return &types->target->basics[basic];
}

static inline bool type_is_opaque(const Types *types, const Type *type) {
    return type->keyword == types->opaque->keyword;
}

// A new type that starts as `model`.
Type *make_type(Types *types, const Type *model);
const Type *make_pointer(Types *types, const Type *target);
Type *make_array(Types *types, const Type *element, LengthKind kind, uint64_t length);
const Type *make_complex(Types *types, const Type *part);
const Type *make_vector(Types *types, const Type *lane, uint64_t size);
Type *make_alias(Types *types, const Type *type, const char *name);
// Adds qualifiers; those of an array go to its elements.
const Type *make_qualified(Types *types, const Type *type, unsigned qualifiers);
const Type *make_unqualified(Types *types, const Type *type);
// Arrays and functions become pointers, as they do for a parameter.
const Type *make_decayed(Types *types, const Type *type);
// NULL if no integer type has that size.
const Type *integer_of_size(const Types *types, uint64_t size, bool is_signed);

unsigned type_depth(const Type *type);
bool type_is_complete(const Type *type);
// As C means it: unlike for type_same, qualifiers count.
bool types_compatible(const Type *left, const Type *right);
const Type *promoted_type(const Types *types, const Type *type);
// The usual arithmetic conversions.
const Type *common_type(Types *types, const Type *left, const Type *right);
