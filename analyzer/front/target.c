#include "analyzer/front/target.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

const BuiltinTypeName builtin_type_names[] = {
    {"__builtin_va_list", BASIC_VA_LIST},
    {"__builtin_ms_va_list", BASIC_VA_LIST},
    {"__builtin_sysv_va_list", BASIC_VA_LIST},
    {"__int128_t", BASIC_INT128},
    {"__uint128_t", BASIC_UNSIGNED_INT128},
    {"bool", BASIC_BOOL},
    {"_Float16", BASIC_HALF},
    {"__fp16", BASIC_HALF},
    {"__bf16", BASIC_HALF},
    {"_Float32", BASIC_FLOAT},
    {"_Float32x", BASIC_DOUBLE},
    {"_Float64", BASIC_DOUBLE},
    {"_Float64x", BASIC_LONG_DOUBLE},
    {"__float80", BASIC_LONG_DOUBLE},
    {"_Float128", BASIC_QUAD},
    {"__float128", BASIC_QUAD},
    {NULL},
};

// As they are on 64-bit machines.
static const struct {
    const char *keyword;
    TypeKind kind;
    uint8_t size, rank;
    bool is_signed;
} basics[BASIC_COUNT] = {
    {"void", TYPE_VOID, 0, 0},
    {"_Bool", TYPE_BOOL, 1, 0},
    {"char", TYPE_INTEGER, 1, 1, CHAR_MIN < 0},
    {"signed char", TYPE_INTEGER, 1, 1, true},
    {"unsigned char", TYPE_INTEGER, 1, 1},
    {"short", TYPE_INTEGER, 2, 2, true},
    {"unsigned short", TYPE_INTEGER, 2, 2},
    {"int", TYPE_INTEGER, 4, 3, true},
    {"unsigned", TYPE_INTEGER, 4, 3},
    {"long", TYPE_INTEGER, 8, 4, true},
    {"unsigned long", TYPE_INTEGER, 8, 4},
    {"long long", TYPE_INTEGER, 8, 5, true},
    {"unsigned long long", TYPE_INTEGER, 8, 5},
    {"__int128", TYPE_INTEGER, 16, 6, true},
    {"unsigned __int128", TYPE_INTEGER, 16, 6},
    {"_Float16", TYPE_FLOAT, 2, 0, true},
    {"float", TYPE_FLOAT, 4, 1, true},
    {"double", TYPE_FLOAT, 8, 2, true},
    {"long double", TYPE_FLOAT, 16, 3, true},
    {"__float128", TYPE_FLOAT, 16, 4, true},
    {"__builtin_va_list", TYPE_VA_LIST, sizeof(va_list), 0},
};

// Looks for `typedef unsigned int size_t;`, which is all that tells of an .i file's machine.
static bool declares_small_size_type(const TokenStream *stream) {
    uint32_t name = 0;
    if (!interner_find(&stream->names, "size_t", strlen("size_t"), &name)) {
        return false;
    }
    uint32_t use = 1;
    while (use < stream->tokens.count && stream->tokens.items[use].name != name) {
        use++;
    }
    uint32_t start = use - 1;
    while (token_kind(stream, start) == TOKEN_INT || token_kind(stream, start) == TOKEN_UNSIGNED) {
        start--;
    }
    return start + 1 < use && token_kind(stream, start) == TOKEN_TYPEDEF;
}

static void shrink_to_32_bits(Target *target) {
    target->pointer_size = 4;
    target->size_type = BASIC_UNSIGNED;
    target->difference_type = BASIC_INT;
    target->va_list_is_array = false;
    target->basics[BASIC_LONG].size = target->basics[BASIC_UNSIGNED_LONG].size = 4;
    target->basics[BASIC_LONG_DOUBLE].size = 12;
    target->basics[BASIC_VA_LIST].size = 4;
    for (Basic basic = 0; basic < BASIC_COUNT; basic++) {
        Type *type = &target->basics[basic];
        type->alignment = type->alignment > 4 && type->size < 16 ? 4 : type->alignment;
    }
}

static void apply_flag(Target *target, const char *flag) {
    if (same_string(flag, "-fsigned-char") || same_string(flag, "-funsigned-char")) {
        target->basics[BASIC_CHAR].is_signed = same_string(flag, "-fsigned-char");
    } else if (same_string(flag, "-fshort-enums")) {
        target->short_enums = true;
    } else if (same_string(flag, "-fshort-wchar")) {
        target->wide_character = BASIC_UNSIGNED_SHORT;
    } else if (starts_with(flag, "-fpack-struct")) {
        target->pack = strchr(flag, '=') ? (uint32_t)strtoul(strchr(flag, '=') + 1, NULL, 10) : 1;
    } else if (same_string(flag, "-fgnu89-inline") || same_string(flag, "-ansi") ||
               (starts_with(flag, "-std=") && (ends_with(flag, "89") || ends_with(flag, "90")))) {
        target->gnu89_inline = true;
    }
}

const Target *target_detect(Arena *arena, const StringVec *flags, const TokenStream *stream) {
    Target *target = arena_new(arena, Target);
    *target = (Target){
        .pointer_size = 8,
        .size_type = BASIC_UNSIGNED_LONG,
        .difference_type = BASIC_LONG,
        .wide_character = (wchar_t)-1 < 1 ? BASIC_INT : BASIC_UNSIGNED,
    };
#ifdef __x86_64__
    target->va_list_is_array = true;
#endif
    for (Basic basic = 0; basic < BASIC_COUNT; basic++) {
        target->basics[basic] = (Type){
            .kind = basics[basic].kind,
            .keyword = basics[basic].keyword,
            .size = basics[basic].size,
            .alignment = basic == BASIC_VA_LIST ? 8
                         : basic == BASIC_VOID  ? 1
                                                : basics[basic].size,
            .rank = basics[basic].rank,
            .is_signed = basics[basic].is_signed,
        };
    }
    if (strings_contain(flags, "-m32") ||
        (!strings_contain(flags, "-m64") && declares_small_size_type(stream))) {
        shrink_to_32_bits(target);
    }
    vec_each(flag, flags) {
        apply_flag(target, *flag);
    }
    return target;
}
