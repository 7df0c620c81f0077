// The compiler's builtins that are no ordinary functions, other than the atomic ones.
#include <math.h>
#include <string.h>

#include "analyzer/front/lower/lowering.h"

// `variant` is the row's own, for builtins that share a lowering.
typedef Operand BuiltinLowering(Lowering *lowering, const Node *call, int variant);

static Operand nothing(Lowering *lowering) {
    return plain(void_value(lowering->builder));
}

static void discard_arguments(Lowering *lowering, const Node *call, uint32_t first) {
    for (uint32_t i = first; i < call->count; i++) {
        lower_discarded(lowering, call->children[i]);
    }
}

// The variant is the Basic to convert to; for `void` it is a pointer to that.
static Operand lower_hint(Lowering *lowering, const Node *call, int variant) {
    Value value = lower_value(lowering, call->children[1]);
    discard_arguments(lowering, call, 2);
    return plain(
        convert(lowering, value,
                variant == BASIC_VOID ? void_pointer(lowering) : basic(lowering, variant)));
}

static Operand lower_prefetch(Lowering *lowering, const Node *call, int first_evaluated) {
    discard_arguments(lowering, call, first_evaluated);
    return nothing(lowering);
}

static Operand lower_unreachable(Lowering *lowering, const Node *call, int variant) {
    (void)call, (void)variant;
    emit_unreachable(lowering->builder);
    return nothing(lowering);
}

static Operand lower_constant_p(Lowering *lowering, const Node *call, int variant) {
    (void)variant;
    return plain(int_value(lowering->builder,
                           value_is_number(lower_unevaluated(lowering, call->children[1]).value)));
}

static Operand lower_choose(Lowering *lowering, const Node *call, int variant) {
    (void)variant;
    Value condition = int_value(lowering->builder, 0);
    lower_integer_constant(lowering, call->children[1], &condition);
    return lower_expression(lowering, call->children[condition.integer ? 2 : 3]);
}

static Operand lower_types_compatible(Lowering *lowering, const Node *call, int variant) {
    (void)variant;
    const Type *left = make_unqualified(lowering->types, type_of_node(lowering, call->children[1]));
    const Type *right =
        make_unqualified(lowering->types, type_of_node(lowering, call->children[2]));
    return plain(int_value(lowering->builder, types_compatible(left, right)));
}

static Operand lower_classify_type(Lowering *lowering, const Node *call, int variant) {
    static const int classes[] = {
        [TYPE_BOOL] = 1,    [TYPE_INTEGER] = 1, [TYPE_FLOAT] = 8,   [TYPE_COMPLEX] = 9,
        [TYPE_VECTOR] = -1, [TYPE_POINTER] = 5, [TYPE_RECORD] = 12, [TYPE_VA_LIST] = 5};
    (void)variant;
    const Type *type = make_decayed(lowering->types, type_of_node(lowering, call->children[1]));
    return plain(int_value(lowering->builder,
                           classes[type->kind] + (type->record && type->record->is_union)));
}

// Gives the answer that means "not known", which is always allowed.
static Operand lower_object_size(Lowering *lowering, const Node *call, int variant) {
    (void)variant;
    Value kind = int_value(lowering->builder, 0);
    lower_integer_constant(lowering, call->children[2], &kind);
    return plain(integer_value(size_type(lowering), kind.integer < 2 ? -1 : 0));
}

static Operand lower_alloca(Lowering *lowering, const Node *call, int variant) {
    (void)variant;
    Value size = convert(lowering, lower_value(lowering, call->children[1]), size_type(lowering));
    return plain(EMIT(lowering->builder, OP_ALLOCATE, void_pointer(lowering), size)->result);
}

static Operand lower_infinity(Lowering *lowering, const Node *call, int variant) {
    (void)call;
    return plain(float_value(lowering->keep, basic(lowering, variant), INFINITY));
}

static Operand lower_nan(Lowering *lowering, const Node *call, int variant) {
    (void)call;
    return plain(float_value(lowering->keep, basic(lowering, variant), NAN));
}

static Operand lower_complex(Lowering *lowering, const Node *call, int variant) {
    (void)variant;
    Value real = lower_value(lowering, call->children[1]);
    return plain(make_complex_value(lowering, real, lower_value(lowering, call->children[2])));
}

static Value va_list_address(Lowering *lowering, const Node *node) {
    Operand list = lower_expression(lowering, node);
    return as_pointer(lowering, lowering->types->target->va_list_is_array
                                    ? value_of(lowering, list)
                                    : as_place(lowering, list).value);
}

static Operand lower_va(Lowering *lowering, const Node *call, int opcode) {
    Value lists[2] = {va_list_address(lowering, call->children[1])};
    if (opcode == OP_VA_COPY) {
        lists[1] = va_list_address(lowering, call->children[2]);
    }
    const Type *result =
        opcode == OP_VA_ARG
            ? make_unqualified(lowering->types, type_of_node(lowering, call->children[2]))
            : NULL;
    if (result && (!type_is_complete(result) || result->kind == TYPE_ARRAY ||
                   result->kind == TYPE_FUNCTION)) {
        return plain(
            ill_typed(lowering, "`va_arg` of this type", lowering->types->opaque, lists, 1));
    }
    return plain(
        emit(lowering->builder, opcode, result, lists, opcode == OP_VA_COPY ? 2 : 1)->result);
}

// Computes in 128 bits, where no result that has wrapped can be mistaken for one that fits in 64.
static Operand lower_overflow(Lowering *lowering, const Node *call, int operation) {
    const Type *wide = basic(lowering, BASIC_UNSIGNED_INT128);
    Value operands[3];
    bool is_narrow = true;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        operands[i] = lower_value(lowering, call->children[i + 1]);
        const Type *type =
            operands[i].type->kind == TYPE_POINTER ? operands[i].type->target : operands[i].type;
        is_narrow &= type_is_integer(type) && type->size < wide->size;
        require_value(lowering, operands[i]);
    }
    if (!is_narrow) {
        return plain(emit_unknown(lowering->builder, "overflow check in 128 bits",
                                  basic(lowering, BASIC_BOOL), operands, COUNT_OF(operands)));
    }
    Value left = convert(lowering, operands[0], wide);
    Value exact =
        emit_binary(lowering->builder, operation, left, convert(lowering, operands[1], wide));
    Operand result = place_at(operands[2], call->children[3]->range);
    result.is_spelled_by_address = true;
    Value stored = operands[2].type->kind == TYPE_POINTER
                       ? assign(lowering, result, exact)
                       : convert(lowering, exact, operands[2].type);
    return plain(convert(
        lowering,
        emit_binary(lowering->builder, OPERATOR_NOT_EQUAL, convert(lowering, stored, wide), exact),
        basic(lowering, BASIC_BOOL)));
}

static const struct {
    const char *name;   // After `__builtin_`.
    uint32_t arguments; // The fewest.
    BuiltinLowering *lower;
    int variant;
} builtins[] = {
    {"expect", 2, lower_hint, BASIC_LONG},
    {"expect_with_probability", 3, lower_hint, BASIC_LONG},
    {"unpredictable", 1, lower_hint, BASIC_LONG},
    {"assume_aligned", 2, lower_hint, BASIC_VOID},
    {"prefetch", 1, lower_prefetch, 1},
    {"assume", 1, lower_prefetch, 2},
    {"unreachable", 0, lower_unreachable},
    {"constant_p", 1, lower_constant_p},
    {"choose_expr", 3, lower_choose},
    {"types_compatible_p", 2, lower_types_compatible},
    {"classify_type", 1, lower_classify_type},
    {"object_size", 2, lower_object_size},
    {"dynamic_object_size", 2, lower_object_size},
    {"alloca", 1, lower_alloca},
    {"inf", 0, lower_infinity, BASIC_DOUBLE},
    {"inff", 0, lower_infinity, BASIC_FLOAT},
    {"infl", 0, lower_infinity, BASIC_LONG_DOUBLE},
    {"huge_val", 0, lower_infinity, BASIC_DOUBLE},
    {"huge_valf", 0, lower_infinity, BASIC_FLOAT},
    {"huge_vall", 0, lower_infinity, BASIC_LONG_DOUBLE},
    {"nan", 1, lower_nan, BASIC_DOUBLE},
    {"nanf", 1, lower_nan, BASIC_FLOAT},
    {"nanl", 1, lower_nan, BASIC_LONG_DOUBLE},
    {"complex", 2, lower_complex},
    {"va_start", 1, lower_va, OP_VA_START},
    {"c23_va_start", 1, lower_va, OP_VA_START},
    {"va_arg", 2, lower_va, OP_VA_ARG},
    {"va_copy", 2, lower_va, OP_VA_COPY},
    {"va_end", 1, lower_va, OP_VA_END},
    {"add_overflow", 3, lower_overflow, OPERATOR_ADD},
    {"sub_overflow", 3, lower_overflow, OPERATOR_SUBTRACT},
    {"mul_overflow", 3, lower_overflow, OPERATOR_MULTIPLY},
    {"add_overflow_p", 3, lower_overflow, OPERATOR_ADD},
    {"sub_overflow_p", 3, lower_overflow, OPERATOR_SUBTRACT},
    {"mul_overflow_p", 3, lower_overflow, OPERATOR_MULTIPLY},
};

// The row's name for a function, or NULL. `uaddll_overflow` and its kin take the generic one's row.
static const char *row_name(Lowering *lowering, const char *name) {
    if (!starts_with(name, "__builtin_")) {
        return same_string(name, "alloca") ? name : NULL;
    }
    name += strlen("__builtin_");
    bool is_typed =
        ends_with(name, "_overflow") && (name[0] == 'u' || (name[0] == 's' && name[1] != 'u'));
    return is_typed ? arena_printf(lowering->scratch, "%.3s_overflow", name + 1) : name;
}

// Compilers fold these, so programs use them where C asks for a constant.
static bool fold_pure_builtin(Lowering *lowering, const char *name, const Node *call,
                              Value *result) {
    const Node *argument = call->children[1];
    if (same_string(name, "strlen") && argument->kind == NODE_LEAF &&
        node_token(lowering, argument) == TOKEN_STRING) {
        Text text = {.arena = lowering->scratch};
        decode_strings(lowering, argument->range, &text);
        *result = integer_value(size_type(lowering), (int64_t)strlen(text_string(&text)));
        return true;
    }
    bool counts_bits =
        starts_with(name, "clz") || starts_with(name, "ctz") || starts_with(name, "popcount");
    const Type *type =
        counts_bits || starts_with(name, "bswap")
            ? known_signature(lowering, arena_printf(lowering->scratch, "__builtin_%s", name))
            : NULL;
    Value value = int_value(lowering->builder, 0);
    if (!type || !lowering->body.is_static || !lower_integer_constant(lowering, argument, &value)) {
        return false;
    }
    const Type *parameter = type->parameters.items[0];
    uint64_t bits = (uint64_t)integer_value(parameter, value.integer).integer;
    int width = 8 * (int)parameter->size;
    uint64_t answer = name[0] == 'b'   ? __builtin_bswap64(bits) >> (64 - width)
                      : name[0] == 'p' ? (uint64_t)__builtin_popcountll(bits)
                                       : (uint64_t)width;
    if (name[0] == 'c' && bits) {
        answer = (uint64_t)(name[1] == 'l' ? __builtin_clzll(bits) - (64 - width)
                                           : __builtin_ctzll(bits));
    }
    *result = integer_value(type->target, (int64_t)answer);
    return true;
}

bool lower_builtin(Lowering *lowering, const char *name, const Node *call, Operand *result) {
    const char *row = row_name(lowering, name);
    for (size_t i = 0; row && i < COUNT_OF(builtins); i++) {
        if (same_string(builtins[i].name, row)) {
            require_arguments(lowering, call, builtins[i].arguments);
            *result = builtins[i].lower(lowering, call, builtins[i].variant);
            return true;
        }
    }
    if (lowering->body.is_static && same_string(name, "strlen")) {
        row = "strlen";
    }
    return row && call->count == 2 && fold_pure_builtin(lowering, row, call, &result->value);
}
