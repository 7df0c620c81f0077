#include "extract/pushdown/harness.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "core/source_text.h"
#include "extract/pushdown/builder.h"

enum {
    DEEPEST = 3,       // Objects in a chain of pointers.
    MOST_ELEMENTS = 8, // That are filled in, of an array of fixed length.
    LAST_CHARACTER = 255,
    OPAQUE_BYTES = 256,
};

#define OWN_PREFIX "arg_" // So that no parameter's name hides one that the harness uses.

// A parameter or a field.
typedef struct {
    const char *name, *place;
    const Type *type;
    bool is_length, is_never_null;
    int64_t value;
    const char *extent; // What stands in the brackets of a parameter such as `int a[4]`, or NULL.
    bool is_tail;       // A flexible array member that there is room for.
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

// Words end at an underscore or a digit, and where a capital follows a small letter.
static bool is_length_name(const char *name) {
    static const char *const words[] = {"n",      "len",   "length", "size",    "sz",
                                        "count",  "cnt",   "num",    "nbytes",  "nelems",
                                        "nitems", "nmemb", "buflen", "bufsize", "argc"};
    for (const char *end = name; *name; name = end) {
        end++;
        while (isalpha((unsigned char)*name) && isalpha((unsigned char)*end) &&
               !(islower((unsigned char)end[-1]) && isupper((unsigned char)*end))) {
            end++;
        }
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (strlen(words[i]) == (size_t)(end - name) &&
                !strncasecmp(name, words[i], strlen(words[i]))) {
                return true;
            }
        }
    }
    return false;
}

static bool may_have_length(const Member *member) {
    return member->is_tail || (member->type->kind == TYPE_POINTER &&
                               member->type->target->kind != TYPE_FUNCTION && !member->extent);
}

// Whether the length may as well be that of another array.
static bool is_contested(const MemberVec *members, const Member *pointer, const Member *length) {
    vec_each(other, members) {
        bool is_fixed = other->type->kind == TYPE_ARRAY && !other->is_tail;
        bool comes_first = length < pointer && other < length && may_have_length(other) &&
                           other->type->target->kind != TYPE_RECORD;
        if (length != pointer + 1 && (is_fixed || comes_first)) {
            return true;
        }
    }
    return false;
}

// The nearest after the pointer, or else before it. NULL if it points to one record or to no array.
static Member *length_of(const MemberVec *members, const Member *pointer) {
    Member *found = NULL;
    vec_each(other, members) {
        if (other->type->kind == TYPE_INTEGER && same_string(other->name, pointer->extent)) {
            return other;
        }
    }
    if (!may_have_length(pointer)) {
        return NULL;
    }
    bool is_record = !pointer->is_tail && pointer->type->target->kind == TYPE_RECORD;
    vec_each(other, members) {
        if (other->type->kind == TYPE_INTEGER && is_length_name(other->name) &&
            (!found || found < pointer) && !is_contested(members, pointer, other) &&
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
            assume(writer,
                   arena_printf(writer->arena, "`%s` only from 0 to %u, as the length of `%s`",
                                length->name, writer->harness->length, member->name));
        }
    }
    vec_each(member, members) {
        if (!member->is_length) {
            fill(writer, member, length_of(members, member));
        }
    }
}

// Its flexible array member, or NULL.
static const Field *tail_of(const Type *type) {
    const Field *last = type->kind == TYPE_RECORD && type->record->fields.count
                            ? &vec_last(&type->record->fields)
                            : NULL;
    return last && last->type->kind == TYPE_ARRAY && !last->type->length ? last : NULL;
}

// `tail` is NULL unless there is room for it.
static void fill_record(Writer *writer, const Record *record, const char *prefix,
                        const Field *tail) {
    MemberVec members = {0};
    vec_each(field, &record->fields) {
        if (field->name && !record->is_union && !(field->type->qualifiers & QUALIFIER_CONST)) {
            vec_push(writer->arena, &members,
                     (Member){field->name, arena_printf(writer->arena, "%s%s", prefix, field->name),
                              field->type, .is_tail = field == tail});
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
        fill_record(writer, type->record, arena_printf(writer->arena, "%s->", block->place),
                    tail_of(type));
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

// What a pointer leads to when nothing says what it is.
static void point_to_zeros(Writer *writer, const Member *pointer) {
    assume(writer, arena_printf(writer->arena, "`%s` leading to %d bytes that are zero",
                                pointer->name, OPAQUE_BYTES));
    line(writer, "%s = calloc(%d, 1);", pointer->place, OPAQUE_BYTES);
}

// For a parameter that is written as an array.
static void fill_extent(Writer *writer, const Member *block, const char *extent) {
    char *end = NULL;
    uint64_t count = strtoull(extent, &end, 0);
    uint64_t filled = *end ? 1 : count < MOST_ELEMENTS ? count : MOST_ELEMENTS;
    for (uint64_t i = 0; i < filled; i++) {
        fill_element(writer, block, block->type, i);
    }
    if (*end || filled < count) {
        assume(writer, arena_printf(writer->arena, "`%s` being zero after %s", block->name,
                                    counted(writer->arena, filled, "element")));
    }
}

static void point_to_block(Writer *writer, const Member *pointer, const Member *length) {
    static const Type byte = {TYPE_INTEGER, .size = 1, .alignment = 1, .keyword = "unsigned char"};
    Arena *arena = writer->arena;
    const Type *target = pointer->type->target->kind == TYPE_VOID ? &byte : pointer->type->target;
    if (!type_size(target) || (target == &byte && !length)) {
        point_to_zeros(writer, pointer);
        return;
    }
    Member block = {pointer->name,
                    arena_printf(arena, OWN_PREFIX "%u_%s", ++writer->objects, pointer->name),
                    target};
    Member own_length = {.place = arena_printf(arena, "%s_length", block.place)};
    const char *extent = length ? NULL : pointer->extent;
    bool is_string = !length && !extent && same_string(target->keyword, "char");
    const char *count = length ? length->place : extent ? extent : "1";
    const Field *tail = length || extent ? NULL : tail_of(target);
    if (is_string) {
        const char *drawn = draw(writer, 0, writer->harness->length, &own_length.value);
        if (!writer->inputs) {
            line(writer, "int %s = %s;", own_length.place, drawn);
        }
        count = arena_printf(arena, "%s + 1", writer->inputs ? drawn : own_length.place);
        length = &own_length;
    }
    assume(writer, length || tail
                       ? arena_printf(arena, "arrays and strings of at most %u elements",
                                      writer->harness->length)
                       : "each other pointer leading to an object of its own, in chains of three");
    line(writer, "%s = calloc(%s, sizeof *%s%s);",
         declaration(arena, target, arena_printf(arena, "*%s", block.place)), count, block.place,
         tail ? arena_printf(arena, " + %u * sizeof *%s->%s", writer->harness->length, block.place,
                             tail->name)
              : "");
    line(writer, "%s = %s;", pointer->place, block.place);
    writer->depth++;
    if (extent) {
        fill_extent(writer, &block, extent);
    } else {
        fill_block(writer, &block, length, is_string);
    }
    writer->depth--;
}

static void fill_pointer(Writer *writer, Member *pointer, const Member *length) {
    if (pointer->type->target->kind == TYPE_FUNCTION) {
        assume(writer,
               arena_printf(writer->arena, "only null for the callback `%s`", pointer->name));
        return;
    }
    pointer->value = writer->depth < DEEPEST;
    if (pointer->value && pointer->is_never_null) {
        point_to_block(writer, pointer, length);
    } else if (pointer->value) {
        const char *drawn = draw(writer, 0, 1, &pointer->value);
        pointer->value |= length && length->value;
        if (open_if(writer,
                    length ? arena_printf(writer->arena, "%s || %s", drawn, length->place) : drawn,
                    pointer->value)) {
            point_to_block(writer, pointer, length);
            close_if(writer);
        }
    }
}

static void fill(Writer *writer, Member *member, const Member *length) {
    const Type *type = member->type;
    if (type->kind == TYPE_POINTER) {
        fill_pointer(writer, member, length);
    } else if (type->kind == TYPE_RECORD) {
        fill_record(writer, type->record, arena_printf(writer->arena, "%s.", member->place), NULL);
    } else if (member->is_tail) {
        for (unsigned i = 0; i < writer->harness->length; i++) {
            fill_element(writer, member, type->target, i);
        }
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

// The type has decayed to a pointer, so only the source still tells. NULL unless the brackets hold
// one number or name.
static const char *extent_of(Arena *arena, const Local *parameter) {
    SourceLine source;
    if (parameter->type->kind != TYPE_POINTER || !parameter->name || !parameter->at.file ||
        !source_line(&(SourceText){.arena = arena}, parameter->at.file, parameter->at.line,
                     &source)) {
        return NULL;
    }
    const char *next = source.start;
    next += strnlen(next, parameter->at.column ? parameter->at.column - 1 : 0);
    if (!starts_with(next, parameter->name)) {
        return NULL;
    }
    next += strlen(parameter->name);
    next += strspn(next, " ");
    if (*next != '[') {
        return NULL;
    }
    next += starts_with(next, "[static ") ? strlen("[static ") : 1;
    int length = 0;
    while (isalnum((unsigned char)next[length]) || next[length] == '_') {
        length++;
    }
    return length && next[length] == ']' ? arena_printf(arena, "%.*s", length, next) : NULL;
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

static const char fence[] =
    "#include <sys/mman.h>\n"
    "#include <unistd.h>\n\n"
    "static void *heddle_fenced(size_t count, size_t each) {\n"
    "    size_t page = (size_t)sysconf(_SC_PAGESIZE);\n"
    "    char *end = (char *)calloc(1, count * each + 2 * page) + count * each + page;\n"
    "    end -= (size_t)end % page;\n"
    "    mprotect(end, page, PROT_NONE);\n"
    "    return end - count * each;\n"
    "}\n"
    "#define calloc heddle_fenced\n\n";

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
        writer->harness->is_fenced ? fence
        : writer->inputs           ? ""
                         : "long long " INPUT_FUNCTION "(long long low, long long high);\n\n");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Local *local = &function->locals.items[i];
        const char *name = local->name ? local->name : arena_printf(arena, "argument_%u", i + 1);
        const char *place = arena_printf(arena, OWN_PREFIX "%s", name);
        place = same_string(place, function->name) ? arena_printf(arena, "%s_", place) : place;
        vec_push(arena, &parameters,
                 (Member){name, place, local->type, false,
                          writer->harness->has_no_nulls || is_declared_nonnull(arena, function, i),
                          .extent = extent_of(arena, local)});
        vec_push(arena, &names, place);
        line(writer, "%s = %s;", declaration(arena, local->type, place),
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
