#include "analyzer/ir/type.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_TYPE_SPELLING = 400,
    // Typedefs can nest exponentially many. Any further ones are taken to agree.
    MOST_COMPARED_PROTOTYPES = 1000,
};

uint64_t type_size(const Type *type) {
    return type->kind == TYPE_RECORD ? type->record->size : type->size;
}

uint32_t type_alignment(const Type *type) {
    if (type->alignment) {
        return type->alignment;
    }
    return type->kind == TYPE_RECORD && type->record->alignment ? type->record->alignment : 1;
}

const Type *type_innermost(const Type *type) {
    while (type->kind == TYPE_ARRAY) {
        type = type->target;
    }
    return type;
}

const Record *type_record(const Type *type) {
    return type ? type_innermost(type)->record : NULL;
}

bool type_is_integer(const Type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL;
}

bool type_is_arithmetic(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX;
}

bool type_is_scalar(const Type *type) {
    return type_is_arithmetic(type) || type->kind == TYPE_POINTER;
}

bool type_is_variable(const Type *type) {
    for (; type->kind == TYPE_ARRAY; type = type->target) {
        if (type->length_kind == LENGTH_VARIABLE) {
            return true;
        }
    }
    return false;
}

static bool same_type(const Type *left, const Type *right, uint32_t *steps);

static bool same_parameters(const Type *left, const Type *right, uint32_t *steps) {
    if (!left->has_prototype || !right->has_prototype || ++*steps > MOST_COMPARED_PROTOTYPES) {
        return true;
    }
    if (left->is_variadic != right->is_variadic ||
        left->parameters.count != right->parameters.count) {
        return false;
    }
    for (uint32_t i = 0; i < left->parameters.count; i++) {
        if (!same_type(left->parameters.items[i], right->parameters.items[i], steps)) {
            return false;
        }
    }
    return true;
}

static bool same_type(const Type *left, const Type *right, uint32_t *steps) {
    if (left == right || left->kind != right->kind) {
        return left == right;
    }
    switch (left->kind) {
    case TYPE_VOID:
    case TYPE_BOOL:
    case TYPE_VA_LIST:
        return true;
    case TYPE_INTEGER:
    case TYPE_FLOAT:
        return left->keyword == right->keyword || same_string(left->keyword, right->keyword);
    case TYPE_RECORD:
        return left->record == right->record;
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        return (left->length_kind != LENGTH_FIXED || right->length_kind != LENGTH_FIXED ||
                left->length == right->length) &&
               same_type(left->target, right->target, steps);
    case TYPE_FUNCTION:
        return same_parameters(left, right, steps) && same_type(left->target, right->target, steps);
    case TYPE_COMPLEX:
    case TYPE_POINTER:
        break;
    }
    return same_type(left->target, right->target, steps);
}

bool type_same(const Type *left, const Type *right) {
    uint32_t steps = 0;
    return same_type(left, right, &steps);
}

bool type_has_alias(const Type *type, const char *alias) {
    for (; type && type->alias; type = type->aliased) {
        if (same_string(type->alias, alias)) {
            return true;
        }
    }
    return false;
}

static const char *qualifier_words(uint8_t qualifiers) {
    static const char *const words[] = {
        "",         "const ",         "volatile ",         "const volatile ",
        "_Atomic ", "const _Atomic ", "volatile _Atomic ", "const volatile _Atomic "};
    return words[qualifiers];
}

static const char *base_spelling(Arena *arena, const Type *type) {
    if (type->alias) {
        return type->alias;
    }
    if (type->kind == TYPE_COMPLEX) {
        return arena_printf(arena, "_Complex %s", type->target->keyword);
    }
    if (type->kind == TYPE_VECTOR) {
        return arena_printf(arena, "%s __attribute__((vector_size(%" PRIu64 ")))",
                            type->target->keyword, type->size);
    }
    return type->kind != TYPE_RECORD ? type->keyword
           : type->record->name      ? type->record->name
                                     : "struct";
}

static const char *parameter_spelling(Arena *arena, const Type *function) {
    Text text = {.arena = arena};
    for (uint32_t i = 0; i < function->parameters.count && text.length < LONGEST_TYPE_SPELLING;
         i++) {
        text_printf(&text, "%s%s", i ? ", " : "",
                    type_spelling(arena, function->parameters.items[i]));
    }
    if (function->is_variadic) {
        text_add(&text, text.length ? ", ..." : "...");
    }
    return text.length == 0 && function->has_prototype ? "void" : text_string(&text);
}

const char *type_spelling(Arena *arena, const Type *type) {
    const char *declarator = "";
    for (; !type->alias; type = type->target) {
        if (type->kind == TYPE_POINTER) {
            declarator =
                arena_printf(arena, "*%s%s", qualifier_words(type->qualifiers), declarator);
            continue;
        }
        if (type->kind != TYPE_ARRAY && type->kind != TYPE_FUNCTION) {
            break;
        }
        if (declarator[0] == '*') {
            declarator = arena_printf(arena, "(%s)", declarator);
        }
        if (type->kind == TYPE_FUNCTION) {
            declarator = arena_printf(arena, "%s(%s)", declarator, parameter_spelling(arena, type));
        } else if (type->length_kind == LENGTH_FIXED) {
            declarator = arena_printf(arena, "%s[%" PRIu64 "]", declarator, type->length);
        } else {
            declarator = arena_printf(arena, "%s[%s]", declarator,
                                      type->length_kind == LENGTH_VARIABLE ? "*" : "");
        }
    }
    uint8_t qualifiers = type->qualifiers & ~(type->aliased ? type->aliased->qualifiers : 0);
    char *text =
        arena_printf(arena, "%s%s%s%s", qualifier_words(qualifiers), base_spelling(arena, type),
                     declarator[0] && declarator[0] != '[' ? " " : "", declarator);
    return ends_with(text, " ") ? arena_strndup(arena, text, strlen(text) - 1) : text;
}

static uint64_t field_end(const Field *field) {
    return field->offset + (field->is_bit_field ? (field->bit_offset + field->bit_width + 7U) / 8
                                                : type_size(field->type));
}

const Field *record_field_at(const Record *record, uint64_t offset) {
    vec_each(field, &record->fields) {
        bool is_flexible = field->type->kind == TYPE_ARRAY && field->type->size == 0 &&
                           field->index + 1 == record->fields.count;
        if (offset >= field->offset && (is_flexible || offset < field_end(field))) {
            return field;
        }
    }
    return NULL;
}

const char *field_full_name(Arena *arena, const Field *field) {
    return field->name ? arena_printf(arena, "%s.%s", field->owner->name, field->name)
                       : field->owner->name;
}

static bool is_in_run(const Field *field) {
    return field->is_bit_field && field->bit_width > 0;
}

void field_memory_location(const Field *field, uint64_t *offset, uint64_t *size) {
    const Record *owner = field->owner;
    const Field *first = field;
    const Field *last = field;
    if (is_in_run(field) && !owner->is_union) {
        while (first->index > 0 && is_in_run(first - 1)) {
            first--;
        }
        while (last->index + 1 < owner->fields.count && is_in_run(last + 1)) {
            last++;
        }
    }
    *offset = first->offset;
    *size = field_end(last) - first->offset;
}

const Attribute *attribute_find(const AttributeVec *attributes, const char *name) {
    vec_each(attribute, attributes) {
        if (same_string(attribute->name, name)) {
            return attribute;
        }
    }
    return NULL;
}
