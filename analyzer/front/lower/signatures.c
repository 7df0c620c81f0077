// The types of the functions that compilers know without a declaration.
#include <string.h>

#include "analyzer/front/lower/lowering.h"
#include "base/words.h"

// A signature gives the result and then each parameter: v void, i int, u unsigned, h unsigned
// short, l long, m unsigned long, q long long, w unsigned long long, z size_t, f float, d double, e
// long double, p a pointer to void, s one to char, a a va_list. A final `.` is `...`, and `?`
// leaves the parameters open.
static const struct {
    const char *signature;
    const char *names;
} functions[] = {
    {"v", "abort __builtin_trap __builtin_ia32_pause"},
    {"vi", "exit _exit _Exit"},
    {"vp", "free"},
    {"vpz", "bzero"},
    {"vpp", "__clear_cache"},
    {"pz", "malloc"},
    {"pzz", "calloc aligned_alloc"},
    {"ppz", "realloc"},
    {"pppz", "memcpy memmove mempcpy"},
    {"ppiz", "memset memchr"},
    {"ippz", "memcmp bcmp"},
    {"zs", "strlen"},
    {"zsz", "strnlen"},
    {"zss", "strspn strcspn"},
    {"iss", "strcmp strcasecmp"},
    {"issz", "strncmp strncasecmp"},
    {"ss", "strdup"},
    {"ssz", "strndup"},
    {"sss", "strcpy stpcpy strcat strstr strpbrk"},
    {"sssz", "strncpy stpncpy strncat"},
    {"ssi", "strchr strrchr index rindex"},
    {"is", "puts __builtin_cpu_supports __builtin_cpu_is"},
    {"i", "__builtin_cpu_init"},
    {"is.", "printf"},
    {"iss.", "sprintf"},
    {"ips.", "fprintf"},
    {"iszs.", "snprintf"},
    {"issa", "vsprintf"},
    {"iszsa", "vsnprintf"},
    {"ii", "abs ffs putchar __builtin_clrsb"},
    {"ll", "labs"},
    {"qq", "llabs"},
    {"il", "ffsl __builtin_clrsbl"},
    {"iq", "ffsll __builtin_clrsbll"},
    {"iu", "__builtin_clz __builtin_ctz __builtin_popcount __builtin_parity"},
    {"im", "__builtin_clzl __builtin_ctzl __builtin_popcountl __builtin_parityl"},
    {"iw", "__builtin_clzll __builtin_ctzll __builtin_popcountll __builtin_parityll"},
    {"hh", "__builtin_bswap16"},
    {"uu", "__builtin_bswap32"},
    {"ww", "__builtin_bswap64"},
    {"w", "__builtin_ia32_rdtsc"},
    {"pu", "__builtin_return_address __builtin_frame_address"},
    {"pp", "__builtin_extract_return_addr"},
    {"dd", "fabs sqrt floor ceil round trunc rint exp log log2 log10 sin cos tan atan"},
    {"ddd", "pow fmod fmin fmax copysign atan2"},
    {"ff", "fabsf sqrtf floorf ceilf roundf truncf"},
    {"fff", "powf fminf fmaxf copysignf"},
    {"ee", "fabsl sqrtl floorl ceill roundl"},
    {"eee", "powl copysignl"},
    {"i?", "isnan isinf signbit __builtin_isinf_sign __builtin_isfinite __builtin_isnormal "
           "__builtin_signbitf __builtin_signbitl __builtin_isgreater __builtin_isgreaterequal "
           "__builtin_isless __builtin_islessequal __builtin_islessgreater __builtin_isunordered "
           "__builtin_fpclassify"},
};

static const char *without_prefix(const char *name) {
    return starts_with(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

static const Type *coded_type(Lowering *lowering, char code) {
    static const char codes[] = "viuhlmqwfde";
    static const Basic basics[] = {
        BASIC_VOID,  BASIC_INT,           BASIC_UNSIGNED,   BASIC_UNSIGNED_SHORT,
        BASIC_LONG,  BASIC_UNSIGNED_LONG, BASIC_LONG_LONG,  BASIC_UNSIGNED_LONG_LONG,
        BASIC_FLOAT, BASIC_DOUBLE,        BASIC_LONG_DOUBLE};
    switch (code) {
    case 'z':
        return size_type(lowering);
    case 'p':
        return void_pointer(lowering);
    case 's':
        return make_pointer(lowering->types, basic(lowering, BASIC_CHAR));
    case 'a':
        return make_decayed(lowering->types, basic(lowering, BASIC_VA_LIST));
    default:
        return basic(lowering, basics[strchr(codes, code) - codes]);
    }
}

const Type *known_signature(Lowering *lowering, const char *name) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!word_is_listed(name, functions[i].names) &&
            !word_is_listed(without_prefix(name), functions[i].names)) {
            continue;
        }
        const char *code = functions[i].signature;
        Type *type = make_type(lowering->types, &(Type){.kind = TYPE_FUNCTION,
                                                        .target = coded_type(lowering, *code),
                                                        .has_prototype = !ends_with(code, "?"),
                                                        .is_variadic = ends_with(code, ".")});
        for (code++; *code >= 'a'; code++) {
            vec_push(lowering->keep, &type->parameters, coded_type(lowering, *code));
        }
        return type;
    }
    return NULL;
}

bool is_known_noreturn(const char *name) {
    return word_is_listed(name,
                          "abort exit _exit _Exit __builtin_trap __builtin_abort __builtin_exit");
}

#define FORTIFIED(name, kept, dropped) \
    { "__builtin___" name "_chk", "__builtin_" name, kept, dropped }

const Fortified *find_fortified(const char *name) {
    static const Fortified all[] = {
        FORTIFIED("memcpy", 3, 1),   FORTIFIED("memmove", 3, 1),   FORTIFIED("mempcpy", 3, 1),
        FORTIFIED("memset", 3, 1),   FORTIFIED("strcpy", 2, 1),    FORTIFIED("stpcpy", 2, 1),
        FORTIFIED("strcat", 2, 1),   FORTIFIED("strncpy", 3, 1),   FORTIFIED("stpncpy", 3, 1),
        FORTIFIED("strncat", 3, 1),  FORTIFIED("sprintf", 1, 2),   FORTIFIED("vsprintf", 1, 2),
        FORTIFIED("snprintf", 2, 2), FORTIFIED("vsnprintf", 2, 2),
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (same_string(all[i].name, name)) {
            return &all[i];
        }
    }
    return NULL;
}
