// Attributes: those that change a type or its layout are evaluated, and all are kept as text.
#include <string.h>

#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lowering.h"

enum {
    BIGGEST_ALIGNMENT = 16
};

static const char *without_underscores(Lowering *lowering, uint32_t token) {
    const char *name = kept_name(lowering, token);
    size_t length = strlen(name);
    return length > 4 && starts_with(name, "__") && ends_with(name, "__")
               ? arena_strndup(lowering->keep, name + 2, length - 4)
               : name;
}

static StringVec spell_arguments(Lowering *lowering, TokenRange range) {
    StringVec arguments = {0};
    int depth = 0;
    for (uint32_t i = range.first, start = i; range.first && i <= range.last + 1; i++) {
        TokenKind kind = token_kind(lowering->stream, i);
        depth += token_nesting(kind);
        if (i > range.last || (depth == 0 && kind == TOKEN_COMMA)) {
            vec_push(lowering->keep, &arguments,
                     origin_expansion(lowering->origins, (TokenRange){start, i - 1}));
            start = i + 1;
        }
    }
    return arguments;
}

static uint32_t read_power_of_two(Lowering *lowering, const Fragment *operand) {
    const Node *node = operand->block->children[0]->children[0];
    if (node_is_type(node)) {
        return type_alignment(type_of_node(lowering, node));
    }
    Value number;
    if (!lower_integer_constant(lowering, node, &number)) {
        return 0;
    }
    if (number.integer < 0 || number.integer > MOST_ALIGNMENT ||
        (number.integer & (number.integer - 1))) {
        reject(lowering, "an alignment or vector size is not a power of two up to %d",
               MOST_ALIGNMENT);
    }
    return (uint32_t)number.integer;
}

void read_attributes(Lowering *lowering, const AttributeSyntax *syntax, Attributes *attributes) {
    for (; syntax; syntax = syntax->next) {
        const char *name = without_underscores(lowering, syntax->name);
        uint32_t word = token_is_word(token_kind(lowering->stream, syntax->arguments.first))
                            ? syntax->arguments.first
                            : 0;
        if (same_string(name, "aligned") ||
            token_kind(lowering->stream, syntax->name) == TOKEN_ALIGNAS) {
            uint32_t alignment =
                syntax->operand ? read_power_of_two(lowering, syntax->operand) : BIGGEST_ALIGNMENT;
            attributes->alignment =
                alignment > attributes->alignment ? alignment : attributes->alignment;
        } else if (same_string(name, "vector_size") && syntax->operand) {
            attributes->vector_size = read_power_of_two(lowering, syntax->operand);
        } else if (same_string(name, "mode")) {
            attributes->mode = word;
        } else if (same_string(name, "cleanup")) {
            attributes->cleanup = word;
        }
        vec_push(lowering->keep, &attributes->list,
                 (Attribute){name, spell_arguments(lowering, syntax->arguments)});
    }
}

bool has_attribute(const Attributes *attributes, const char *name) {
    return attribute_find(&attributes->list, name) != NULL;
}

static const Type *type_of_mode(Lowering *lowering, const Type *type, const char *mode) {
    static const struct {
        const char *name;
        uint8_t size; // Of an integer; 0 for that of a pointer.
        Basic floating;
    } modes[] = {
        {"QI", 1},
        {"HI", 2},
        {"SI", 4},
        {"DI", 8},
        {"TI", 16},
        {"byte", 1},
        {"word", 0},
        {"pointer", 0},
        {"unwind_word", 0},
        {"HF", 0, BASIC_HALF},
        {"SF", 0, BASIC_FLOAT},
        {"DF", 0, BASIC_DOUBLE},
        {"XF", 0, BASIC_LONG_DOUBLE},
        {"TF", 0, BASIC_QUAD},
        {"HC", 0, BASIC_HALF},
        {"SC", 0, BASIC_FLOAT},
        {"DC", 0, BASIC_DOUBLE},
        {"XC", 0, BASIC_LONG_DOUBLE},
        {"TC", 0, BASIC_QUAD},
    };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!same_string(modes[i].name, mode)) {
            continue;
        }
        if (modes[i].floating) {
            const Type *part = basic(lowering, modes[i].floating);
            return type->kind == TYPE_COMPLEX ? make_complex(lowering->types, part) : part;
        }
        return integer_of_size(
            lowering->types, modes[i].size ? modes[i].size : lowering->types->target->pointer_size,
            type->is_signed);
    }
    reject(lowering, "unknown machine mode `%s`", mode);
}

const Type *attributed_type(Lowering *lowering, const Type *type, const Attributes *attributes) {
    if (attributes->mode && type_is_arithmetic(type)) {
        type = make_qualified(
            lowering->types,
            type_of_mode(lowering, type, without_underscores(lowering, attributes->mode)),
            type->qualifiers);
    }
    if (attributes->vector_size) {
        if ((type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT) ||
            attributes->vector_size < type->size) {
            reject(lowering, "`vector_size` does not fit its type");
        }
        type = make_vector(lowering->types, type, attributes->vector_size);
    }
    return type;
}
