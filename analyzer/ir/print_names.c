// How types, names and values are written in the printed C.
#include <inttypes.h>
#include <math.h>

#include "analyzer/ir/printer.h"
#include "base/text.h"

const char *printed_type(const Printer *printer, const Type *type) {
    switch (type->kind) {
    case TYPE_POINTER:
        return "ptr";
    case TYPE_RECORD:
        return arena_printf(printer->arena, "struct r%u", type->record->index);
    case TYPE_COMPLEX:
        return arena_printf(printer->arena, "_Complex %s", type->target->keyword);
    case TYPE_VECTOR:
        return arena_printf(printer->arena, "VECTOR(%s, %" PRIu64 ")",
                            printed_type(printer, type->target), type->size);
    case TYPE_ARRAY:
    case TYPE_FUNCTION:
        return "void";
    default:
        return !same_string(type->keyword, "char") ? type->keyword
               : type->is_signed                   ? "signed char"
                                                   : "unsigned char";
    }
}

bool function_is_builtin(const Function *function) {
    return !function->is_defined && starts_with(function->name, "__builtin_");
}

const char *printed_function_name(const Printer *printer, FunctionId id) {
    const Function *function = program_function(printer->program, id);
    return function_is_builtin(function)
               ? function->name
               : arena_printf(printer->arena, "f%u_%s", id.index, function->name);
}

const char *printed_global_name(const Printer *printer, GlobalId id) {
    const char *name = program_global(printer->program, id)->name;
    return arena_printf(printer->arena, "g%u_%s", id.index, name ? name : "literal");
}

static const char *printed_real(Arena *arena, long double real) {
    if (isfinite(real)) {
        return arena_printf(arena, "%LaL", real);
    }
    return arena_printf(arena, "%s%s", signbit(real) ? "-" : "",
                        isnan(real) ? "__builtin_nanl(\"\")" : "__builtin_infl()");
}

const char *printed_value(const Printer *printer, Value value) {
    Arena *arena = printer->arena;
    switch (value.kind) {
    case VALUE_TEMP:
        return arena_printf(arena, "t%u", value.temp.index);
    case VALUE_INTEGER:
        if (value.integer == INT64_MIN) {
            return arena_printf(arena, "(%s)(-%" PRId64 "LL - 1)",
                                printed_type(printer, value.type), INT64_MAX);
        }
        return arena_printf(arena, "(%s)%" PRId64 "LL", printed_type(printer, value.type),
                            value.integer);
    case VALUE_FLOAT:
        return arena_printf(arena, "(%s)%s", printed_type(printer, value.type),
                            printed_real(arena, *value.real));
    case VALUE_LOCAL:
        return arena_printf(arena, "(ptr)l%u", value.local.index);
    case VALUE_GLOBAL:
        return arena_printf(arena, "(ptr)&%s", printed_global_name(printer, value.global));
    case VALUE_FUNCTION:
        return arena_printf(arena, "(ptr)%s", printed_function_name(printer, value.function));
    case VALUE_NONE:
        break;
    }
    return "";
}

// Without a prototype, arguments arrive promoted.
static const char *passed_type(const Printer *printer, const Function *function, uint32_t index) {
    if (function->type->has_prototype) {
        return printed_type(printer, function->type->parameters.items[index]);
    }
    const Type *type = function->locals.items[index].type;
    if (type->kind == TYPE_FLOAT && type->size == sizeof(float)) {
        return "double";
    }
    return type_is_integer(type) && type->size < sizeof(int) ? "int" : printed_type(printer, type);
}

const char *printed_parameters(const Printer *printer, const Function *function, bool has_names) {
    const Type *type = function->type;
    uint32_t count = type->has_prototype ? type->parameters.count : function->parameter_count;
    Text text = {.arena = printer->arena};
    for (uint32_t i = 0; i < count; i++) {
        text_printf(&text, "%s%s", i ? ", " : "", passed_type(printer, function, i));
        if (has_names) {
            text_printf(&text, " a%u", i);
        }
    }
    text_add(&text, count == 0 ? "void" : type->is_variadic ? ", ..." : "");
    return text_string(&text);
}
