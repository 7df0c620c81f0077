#include "analyzer/ir/print_c.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/ir/printer.h"
#include "base/map.h"
#include "base/text.h"

enum {
    LARGEST_IN_REGISTERS = 16,
    WORD = 4
};

static const char prelude[] =
    "typedef void *ptr;\n"
    "#define ALIGNED(n) __attribute__((aligned(n)))\n"
    "#define VIEW struct __attribute__((packed, may_alias))\n"
    "#define AT(T, p) (((VIEW { T v; } *)(p))->v)\n"
    "#define BITS(T, p, skip, width) (((VIEW { unsigned char : skip; T v : width; } *)(p))->v)\n"
    "#define LIST(p) (*(__builtin_va_list *)(p))\n"
    "#define VECTOR(T, n) __typeof__(T __attribute__((vector_size(n))))\n";

// Which bytes of a small object hold anything but floating numbers, as bits. `known` has the answer
// for each record so far, plus one.
static uint32_t integer_bytes(const Type *type, uint32_t *known);

static uint32_t integer_bytes_of_record(const Record *record, uint32_t *known) {
    if (!known[record->index]) {
        uint32_t bytes = 0;
        vec_each(field, &record->fields) {
            bytes |=
                (field->is_bit_field ? field->bit_width > 0 : integer_bytes(field->type, known))
                << field->offset;
        }
        known[record->index] = bytes + 1;
    }
    return known[record->index] - 1;
}

static uint32_t integer_bytes(const Type *type, uint32_t *known) {
    const Type *element = type_innermost(type);
    if (type_size(type) == 0 || element->kind == TYPE_FLOAT || element->kind == TYPE_COMPLEX ||
        element->kind == TYPE_VECTOR) {
        return 0;
    }
    uint32_t each = element->record ? integer_bytes_of_record(element->record, known)
                                    : (1U << element->size) - 1;
    uint32_t bytes = 0;
    for (uint64_t offset = 0; offset < type_size(type); offset += type_size(element)) {
        bytes |= each << offset;
    }
    return bytes;
}

// A small record keeps floating words apart from others, which decides how a library is passed it.
static void print_record(const Printer *printer, const Record *record, uint32_t *known) {
    fprintf(printer->out, "struct ALIGNED(%u) r%u {", record->alignment ? record->alignment : 1,
            record->index);
    if (record->size > 0 && record->size <= LARGEST_IN_REGISTERS && record->alignment >= WORD) {
        uint32_t bytes = integer_bytes_of_record(record, known);
        for (unsigned i = 0; i < record->size / WORD; i++) {
            fprintf(printer->out, " %s w%u;",
                    (bytes >> (i * WORD)) & ((1U << WORD) - 1) ? "int" : "float", i);
        }
    } else {
        fprintf(printer->out, " char bytes[%" PRIu64 "];", record->size);
    }
    fprintf(printer->out, " }; // %s\n", record->name);
}

static void print_quoted(FILE *out, const char *bytes, uint64_t size) {
    fputc('"', out);
    for (uint64_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
        fprintf(out, is_plain ? "%c" : "\\%03o", byte);
    }
    fputc('"', out);
}

// Only the first definition of a symbol is given to the linker.
static bool claim_symbol(const Printer *printer, Interner *claimed, Linkage linkage,
                         const char *symbol) {
    uint32_t count = claimed->count;
    return linkage == LINKAGE_EXTERNAL && intern_string(printer->arena, claimed, symbol) == count;
}

static void print_symbol(const Printer *printer, const char *symbol, bool is_weak) {
    fputs(" __asm__(", printer->out);
    print_quoted(printer->out, symbol, strlen(symbol));
    fputs(is_weak ? ") __attribute__((weak))" : ")", printer->out);
}

static void print_function_attributes(const Printer *printer, const Function *function) {
    static const char *const kept[] = {"constructor", "destructor", "returns_twice"};
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const Attribute *attribute = attribute_find(&function->attributes, kept[i]);
        if (attribute) {
            fprintf(printer->out, " __attribute__((%s(%s)))", kept[i],
                    strings_join(printer->arena, &attribute->arguments, ", "));
        }
    }
    // Compilers know these by the names that the printed ones no longer have.
    if (!function->is_defined &&
        (ends_with(function->name, "setjmp") || ends_with(function->name, "vfork"))) {
        fputs(" __attribute__((returns_twice))", printer->out);
    }
}

static void print_function_head(const Printer *printer, FunctionId id, bool has_names) {
    const Function *function = program_function(printer->program, id);
    fprintf(printer->out, "%s %s(%s)", printed_type(printer, function->type->target),
            printed_function_name(printer, id), printed_parameters(printer, function, has_names));
}

static void declare_function(const Printer *printer, Interner *claimed, FunctionId id) {
    const Function *function = program_function(printer->program, id);
    bool is_linked = !function->is_defined ||
                     (!function->is_inline_only &&
                      claim_symbol(printer, claimed, function->linkage, function->symbol));
    fputs(is_linked ? "" : "static ", printer->out);
    print_function_head(printer, id, false);
    if (is_linked) {
        print_symbol(printer, function->symbol, function->is_weak);
    }
    print_function_attributes(printer, function);
    fputs(";\n", printer->out);
}

static const Field *bit_field_of(const InitialValue *initial) {
    return initial->field && initial->field->is_bit_field ? initial->field : NULL;
}

static void print_padding(const Printer *printer, uint64_t from_bit, uint64_t to_bit) {
    uint64_t bytes = to_bit / 8 > (from_bit + 7) / 8 ? to_bit / 8 - (from_bit + 7) / 8 : 0;
    if (bytes) {
        fprintf(printer->out, " char p%" PRIu64 "[%" PRIu64 "];", from_bit, bytes);
        from_bit = to_bit / 8 * 8;
    }
    if (to_bit > from_bit) {
        fprintf(printer->out, " unsigned : %" PRIu64 ";", to_bit - from_bit);
    }
}

// A global's type has one member for each initial value, and padding between them.
static void print_global_type(const Printer *printer, const Global *global, GlobalId id) {
    uint64_t end_bit = 0;
    fprintf(printer->out, "VIEW v%u {", id.index);
    for (uint32_t i = 0; i < global->initial.count; i++) {
        const InitialValue *initial = &global->initial.items[i];
        const Field *bits = bit_field_of(initial);
        uint64_t first_bit = 8 * initial->offset + (bits ? bits->bit_offset : 0);
        print_padding(printer, end_bit, first_bit);
        fprintf(printer->out, " %s v%u",
                initial->bytes ? "char" : printed_type(printer, initial->type), i);
        if (initial->bytes) {
            fprintf(printer->out, "[%" PRIu64 "]", type_size(initial->type));
        } else if (bits) {
            fprintf(printer->out, " : %u", bits->bit_width);
        }
        fputc(';', printer->out);
        end_bit = first_bit + (bits ? bits->bit_width : 8 * type_size(initial->type));
    }
    print_padding(printer, end_bit, 8 * type_size(global->type));
    fputs(" };\n", printer->out);
}

static void print_global_head(const Printer *printer, GlobalId id, const char *storage) {
    const Global *global = program_global(printer->program, id);
    fprintf(printer->out, "%s%sstruct v%u %s", storage, global->is_thread_local ? "__thread " : "",
            id.index, printed_global_name(printer, id));
}

// Returns whether it is given to the linker.
static bool declare_global(const Printer *printer, Interner *claimed, GlobalId id) {
    const Global *global = program_global(printer->program, id);
    bool is_linked =
        !global->is_defined || claim_symbol(printer, claimed, global->linkage, global->symbol);
    print_global_type(printer, global, id);
    print_global_head(printer, id, is_linked ? "extern " : "static ");
    if (is_linked) {
        print_symbol(printer, global->symbol, global->is_weak);
    }
    fprintf(printer->out, " ALIGNED(%u);\n", global->alignment);
    return is_linked;
}

static void define_global(const Printer *printer, GlobalId id, bool is_linked) {
    const Global *global = program_global(printer->program, id);
    print_global_head(printer, id, is_linked ? "" : "static ");
    fputs(" = {", printer->out);
    for (uint32_t i = 0; i < global->initial.count; i++) {
        const InitialValue *initial = &global->initial.items[i];
        fprintf(printer->out, "%s.v%u = ", i ? ", " : "", i);
        if (initial->bytes) {
            print_quoted(printer->out, initial->bytes, type_size(initial->type));
        } else if (initial->value.kind >= VALUE_GLOBAL) {
            fprintf(printer->out, "(%s)((char *)%s + %" PRId64 "L)",
                    printed_type(printer, initial->type), printed_value(printer, initial->value),
                    initial->addend);
        } else {
            fputs(printed_value(printer, initial->value), printer->out);
        }
    }
    fputs("};\n", printer->out);
}

static void print_data(const Printer *printer, Interner *claimed) {
    const Program *program = printer->program;
    bool *is_linked = arena_array(printer->arena, bool, program->globals.count);
    for (uint32_t i = 0; i < program->globals.count; i++) {
        is_linked[i] = declare_global(printer, claimed, (GlobalId){i});
    }
    for (uint32_t i = 0; i < program->globals.count; i++) {
        if (program->globals.items[i].is_defined) {
            define_global(printer, (GlobalId){i}, is_linked[i]);
        }
    }
}

void program_print_c(const Program *program, FILE *out) {
    Printer printer = {.arena = arena_create(), .program = program, .out = out};
    Interner claimed = {0};
    fputs(prelude, out);
    uint32_t *known = arena_array(printer.arena, uint32_t, program->records.count);
    vec_each(record, &program->records) {
        print_record(&printer, *record, known);
    }
    for (uint32_t i = 0; i < program->functions.count; i++) {
        if (!function_is_builtin(&program->functions.items[i])) {
            declare_function(&printer, &claimed, (FunctionId){i});
        }
    }
    print_data(&printer, &claimed);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        if (program->functions.items[i].is_defined) {
            arena_destroy(printer.arena);
            printer.arena = arena_create();
            fputc('\n', out);
            print_function_head(&printer, (FunctionId){i}, true);
            print_function_body(&printer, &program->functions.items[i]);
        }
    }
    arena_destroy(printer.arena);
}
