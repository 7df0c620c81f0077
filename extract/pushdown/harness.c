#include "extract/pushdown/harness.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "extract/pushdown/builder.h"

enum {
    DEEPEST = 3,       // Objects in a chain of pointers.
    MOST_ELEMENTS = 8, // That are filled in, of an array of fixed length.
    LAST_CHARACTER = 127,
};

// A parameter or a field.
typedef struct {
    const char *name, *place;
    const Type *type;
    bool is_length, is_never_null;
    int64_t value;
} Member;

typedef Vec(Member) MemberVec;

typedef struct {
    Arena *arena;
    const Harness *harness;
    const NumberVec *inputs; // NULL to write the program for any.
    uint32_t taken, objects;
    unsigned depth, indent;
    Text text;
    StringVec *assumptions;
} Writer;

static void __attribute__((format(printf, 2, 3))) line(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_printf(&writer->text, "%*s%s\n", 4 * (1 + writer->indent), "",
                arena_vprintf(writer->arena, format, arguments));
    va_end(arguments);
}

static void assume(Writer *writer, const char *assumption) {
    if (!strings_contain(writer->assumptions, assumption)) {
        vec_push(writer->arena, writer->assumptions, assumption);
    }
}

static const char *literal(Arena *arena, int64_t value) {
    return value == INT64_MIN ? "(-9223372036854775807 - 1)"
                              : arena_printf(arena, "%" PRId64, value);
}

static const char *draw(Writer *writer, int64_t low, int64_t high, int64_t *value) {
    uint32_t index = writer->taken++;
    if (!writer->inputs) {
        return arena_printf(writer->arena, INPUT_FUNCTION "(%s, %s)", literal(writer->arena, low),
                            literal(writer->arena, high));
    }
    // A value that nothing depends on is told as 0.
    *value = index < writer->inputs->count ? writer->inputs->items[index] : 0;
    *value = *value < low ? low : *value;
    return literal(writer->arena, *value);
}

// Whether what follows is to be written. If so, close_if must follow.
static bool open_if(Writer *writer, const char *condition, bool holds) {
    if (!writer->inputs) {
        line(writer, "if (%s) {", condition);
        writer->indent++;
    }
    return !writer->inputs || holds;
}

static void close_if(Writer *writer) {
    if (!writer->inputs) {
        writer->indent--;
        line(writer, "}");
    }
}

static const char *declaration(Arena *arena, const Type *type, const char *name) {
    Type plain = *type;
    plain.qualifiers = 0;
    const char *spelling = type_spelling(arena, &plain);
    return arena_printf(arena,
                        strpbrk(spelling, "([")    ? "__typeof__(%s) %s"
                        : ends_with(spelling, "*") ? "%s%s"
                                                   : "%s %s",
                        spelling, name);
}

static bool is_length_name(const char *name) {
    static const char *const parts[] = {"len", "size", "count", "num"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strcasestr(name, parts[i])) {
            return true;
        }
    }
    return same_string(name, "n") || starts_with(name, "n_");
}

// The nearest after the pointer, or else before it. NULL if it points to one record or to no array.
static Member *length_of(const MemberVec *members, const Member *pointer) {
    Member *found = NULL;
    if (pointer->type->kind != TYPE_POINTER) {
        return NULL;
    }
    bool is_record = pointer->type->target->kind == TYPE_RECORD;
    vec_each(other, members) {
        if (other->type->kind == TYPE_INTEGER && is_length_name(other->name) &&
            (!found || found < pointer) &&
            (!is_record || (other == pointer + 1 && ends_with(pointer->name, "s")))) {
            found = other;
        }
    }
    return found;
}

static void set(Writer *writer, Member *member, int64_t low, int64_t high) {
    const char *drawn = draw(writer, low, high, &member->value);
    if (!writer->inputs || member->value) {
        line(writer, "%s = %s;", member->place, drawn);
    }
}

static void fill(Writer *writer, Member *member, const Member *length);

static void fill_members(Writer *writer, MemberVec *members) {
    vec_each(member, members) {
        Member *length = length_of(members, member);
        if (length && !length->is_length) {
            length->is_length = true;
            set(writer, length, 0, writer->harness->length);
        }
    }
    vec_each(member, members) {
        if (!member->is_length) {
            fill(writer, member, length_of(members, member));
        }
    }
}

static void fill_record(Writer *writer, const Record *record, const char *prefix) {
    MemberVec members = {0};
    vec_each(field, &record->fields) {
        if (field->name && !record->is_union && !(field->type->qualifiers & QUALIFIER_CONST)) {
            vec_push(writer->arena, &members,
                     (Member){field->name, arena_printf(writer->arena, "%s%s", prefix, field->name),
                              field->type});
        } else if (!starts_with(record->name, "pthread_")) {
            assume(writer, "unions and constant members that are zero");
        }
    }
    fill_members(writer, &members);
}

static void fill_element(Writer *writer, const Member *array, const Type *type, uint64_t index) {
    fill(writer,
         &(Member){array->name, arena_printf(writer->arena, "%s[%" PRIu64 "]", array->place, index),
                   type},
         NULL);
}

static void fill_block(Writer *writer, const Member *block, const Member *length, bool is_string) {
    const Type *type = block->type;
    if (!length && type->kind == TYPE_RECORD) {
        fill_record(writer, type->record, arena_printf(writer->arena, "%s->", block->place));
    } else if (!length) {
        fill_element(writer, block, type, 0);
    }
    for (unsigned i = 0; length && i < writer->harness->length; i++) {
        if (!open_if(writer, arena_printf(writer->arena, "%s > %u", length->place, i),
                     length->value > i)) {
            break;
        }
        if (is_string) {
            line(writer, "%s[%u] = %s;", block->place, i,
                 draw(writer, 1, LAST_CHARACTER, &(int64_t){0}));
        } else {
            fill_element(writer, block, type, i);
        }
        close_if(writer);
    }
}

static void point_to_block(Writer *writer, const Member *pointer, const Member *length) {
    static const Type byte = {TYPE_INTEGER, .size = 1, .alignment = 1, .keyword = "unsigned char"};
    Arena *arena = writer->arena;
    const Type *target = pointer->type->target->kind == TYPE_VOID ? &byte : pointer->type->target;
    Member block = {pointer->name, arena_printf(arena, "%s_%u", pointer->name, ++writer->objects),
                    target};
    Member own_length = {.place = arena_printf(arena, "%s_length", block.place)};
    bool is_string = !length && same_string(target->keyword, "char");
    const char *count = length ? length->place : "1";
    if (is_string) {
        const char *drawn = draw(writer, 0, writer->harness->length, &own_length.value);
        if (!writer->inputs) {
            line(writer, "int %s = %s;", own_length.place, drawn);
        }
        count = arena_printf(arena, "%s + 1", writer->inputs ? drawn : own_length.place);
        length = &own_length;
    }
    assume(writer, length
                       ? arena_printf(arena, "arrays and ASCII strings of at most %u elements",
                                      writer->harness->length)
                       : "each other pointer leading to an object of its own, in chains of three");
    line(writer, "%s = calloc(%s, sizeof *%s);",
         declaration(arena, target, arena_printf(arena, "*%s", block.place)), count, block.place);
    line(writer, "%s = %s;", pointer->place, block.place);
    writer->depth++;
    fill_block(writer, &block, length, is_string);
    writer->depth--;
}

static void fill_pointer(Writer *writer, Member *pointer, const Member *length) {
    const Type *target = pointer->type->target;
    if (target->kind == TYPE_FUNCTION ||
        (!type_size(target) && !(length && target->kind == TYPE_VOID))) {
        assume(writer, "null for pointers to functions, to `void` and to incomplete types");
        return;
    }
    pointer->value = writer->depth < DEEPEST;
    if (pointer->value && (length || pointer->is_never_null)) {
        point_to_block(writer, pointer, length);
    } else if (pointer->value) {
        const char *drawn = draw(writer, 0, 1, &pointer->value);
        if (open_if(writer, drawn, pointer->value)) {
            point_to_block(writer, pointer, NULL);
            close_if(writer);
        }
    }
}

static void fill(Writer *writer, Member *member, const Member *length) {
    const Type *type = member->type;
    if (type->kind == TYPE_POINTER) {
        fill_pointer(writer, member, length);
    } else if (type->kind == TYPE_RECORD) {
        fill_record(writer, type->record, arena_printf(writer->arena, "%s.", member->place));
    } else if (type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->length && i < MOST_ELEMENTS; i++) {
            fill_element(writer, member, type->target, i);
        }
        if (type->length > MOST_ELEMENTS) {
            assume(writer, "arrays inside records that are zero after 8 elements");
        }
    } else if (type_is_followed(type)) {
        Format format = type->kind == TYPE_BOOL ? (Format){1} : type_format(type);
        set(writer, member, format_least(format), format_greatest(format));
    } else {
        assume(writer, "floating-point values that are zero");
    }
}

static bool is_declared_nonnull(Arena *arena, const Function *function, uint32_t index) {
    const Attribute *nonnull = attribute_find(&function->attributes, "nonnull");
    return nonnull && (!nonnull->arguments.count ||
                       strings_contain(&nonnull->arguments, arena_printf(arena, "%u", index + 1)));
}

static const char *short_form(Arena *arena, const Member *parameter) {
    const Type *type = parameter->type;
    const char *value = type->kind == TYPE_POINTER ? (parameter->value ? "..." : "NULL")
                        : !type_is_integer(type)   ? "..."
                        : type->is_signed
                            ? literal(arena, parameter->value)
                            : arena_printf(arena, "%" PRIu64, (uint64_t)parameter->value);
    return arena_printf(arena, "%s = %s", parameter->name, value);
}

static const char *write_program(Writer *writer, const char **call) {
    Arena *arena = writer->arena;
    const Function *function = writer->harness->function;
    MemberVec parameters = {0};
    StringVec names = {0};
    StringVec values = {0};
    text_printf(
        &writer->text,
        "#define main heddle_unused_main\n#include \"%s\"\n#undef main\n#include <stdlib.h>\n\n%s"
        "int main(void) {\n",
        writer->harness->source,
        writer->inputs ? "" : "long long " INPUT_FUNCTION "(long long low, long long high);\n\n");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Local *local = &function->locals.items[i];
        const char *name = local->name && !same_string(local->name, function->name)
                               ? local->name
                               : arena_printf(arena, "argument_%u", i + 1);
        vec_push(
            arena, &parameters,
            (Member){name, name, local->type, false,
                     writer->harness->has_no_nulls || is_declared_nonnull(arena, function, i)});
        vec_push(arena, &names, name);
        line(writer, "%s = %s;", declaration(arena, local->type, name),
             type_is_scalar(local->type) ? "0" : "{0}");
    }
    fill_members(writer, &parameters);
    line(writer, "%s(%s);", function->name, strings_join(arena, &names, ", "));
    text_add(&writer->text, "    return 0;\n}\n");
    vec_each(parameter, &parameters) {
        vec_push(arena, &values, short_form(arena, parameter));
    }
    *call = arena_printf(arena, "%s(%s)", function->name, strings_join(arena, &values, ", "));
    return text_string(&writer->text);
}

const char *harness_for_any(Arena *arena, const Harness *harness, StringVec *assumptions) {
    const char *call = NULL;
    return write_program(&(Writer){arena, harness, .text = {arena}, assumptions}, &call);
}

const char *harness_for(Arena *arena, const Harness *harness, const NumberVec *inputs,
                        const char **call) {
    return write_program(&(Writer){arena, harness, inputs, .text = {arena}, &(StringVec){0}}, call);
}
