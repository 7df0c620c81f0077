// What the two halves of the C printer share.
//
// Printed code leans on no layout but the IR's own: every pointer is a `ptr`, every variable and
// record is a run of bytes, and every access names its type.
#pragma once

#include <stdio.h>

#include "analyzer/ir/ir.h"

typedef struct {
    Arena *arena;
    const Program *program;
    FILE *out;
} Printer;

// print_names.c
// The type of a value, as a specifier.
const char *printed_type(const Printer *printer, const Type *type);
const char *printed_function_name(const Printer *printer, FunctionId id);
const char *printed_global_name(const Printer *printer, GlobalId id);
// An expression that needs no parentheses as the operand of a cast or of a binary operator.
const char *printed_value(const Printer *printer, Value value);
// With `has_names`, the parameters are a0, a1 and so on.
const char *printed_parameters(const Printer *printer, const Function *function, bool has_names);
// Whether only the compiler knows the function, so that it must not be declared.
bool function_is_builtin(const Function *function);

// print_code.c
void print_function_body(const Printer *printer, const Function *function);
