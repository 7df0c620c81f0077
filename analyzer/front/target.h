// What a unit's machine and flags make of C's basic types. Targets are little-endian.
#pragma once

#include "analyzer/front/text/lexer.h"
#include "analyzer/ir/type.h"

// Each signed integer type is followed by its unsigned one.
typedef enum {
    BASIC_VOID,
    BASIC_BOOL,
    BASIC_CHAR,
    BASIC_SIGNED_CHAR,
    BASIC_UNSIGNED_CHAR,
    BASIC_SHORT,
    BASIC_UNSIGNED_SHORT,
    BASIC_INT,
    BASIC_UNSIGNED,
    BASIC_LONG,
    BASIC_UNSIGNED_LONG,
    BASIC_LONG_LONG,
    BASIC_UNSIGNED_LONG_LONG,
    BASIC_INT128,
    BASIC_UNSIGNED_INT128,
    BASIC_HALF,
    BASIC_FLOAT,
    BASIC_DOUBLE,
    BASIC_LONG_DOUBLE,
    BASIC_QUAD,
    BASIC_VA_LIST,
    BASIC_COUNT,
} Basic;

typedef struct {
    Type basics[BASIC_COUNT];
    uint32_t pointer_size;
    Basic size_type, difference_type, wide_character;
    bool va_list_is_array;
    bool short_enums;
    bool gnu89_inline;
    uint32_t pack; // From -fpack-struct, or 0.
} Target;

// The machine is the host, or its 32-bit form under -m32 or, without -m64, where `size_t` is
// declared that small.
const Target *target_detect(Arena *arena, const StringVec *flags, const TokenStream *stream);

// A name that some compilers know as a type, and that for others a header or the user may declare.
typedef struct {
    const char *name;
    Basic basic;
} BuiltinTypeName;

// Ends with a NULL name.
extern const BuiltinTypeName builtin_type_names[];
