// The body of a function as C: one statement for each instruction, and a label for each block.
#include <inttypes.h>

#include "analyzer/ir/printer.h"
#include "base/text.h"

typedef struct {
    const Printer *printer;
    const Function *function;
    const Block *block;
    const Instruction *instruction;
} Position;

static const char *operand(const Position *at, uint32_t index) {
    return printed_value(at->printer, at->instruction->operands[index]);
}

static int builtin_order(MemoryOrder order) {
    return (int)order - ORDER_RELAXED + __ATOMIC_RELAXED;
}

static const char *accessed_object(const Position *at) {
    const Instruction *access = at->instruction;
    const char *type = printed_type(at->printer, access->type);
    const char *qualifier = access->is_volatile ? "volatile " : "";
    if (access->field) {
        return arena_printf(at->printer->arena, "BITS(%s%s, %s, %u, %u)", qualifier, type,
                            operand(at, 0), access->field->bit_offset, access->field->bit_width);
    }
    return arena_printf(at->printer->arena, "AT(%s%s, %s)", qualifier, type, operand(at, 0));
}

static const char *atomic_access(const Position *at) {
    static const char *const fetches[] = {
        [OPERATOR_ADD] = "add", [OPERATOR_SUBTRACT] = "sub", [OPERATOR_AND] = "and",
        [OPERATOR_OR] = "or",   [OPERATOR_XOR] = "xor",      [OPERATOR_NAND] = "nand"};
    Arena *arena = at->printer->arena;
    const Instruction *access = at->instruction;
    const char *type = printed_type(at->printer, access->type);
    const char *object = arena_printf(arena, "(%s *)%s", type, operand(at, 0));
    int order = builtin_order(access->order);
    if (access->opcode == OP_LOAD) {
        return arena_printf(arena, "({ %s old; __atomic_load(%s, &old, %d); old; })", type, object,
                            order);
    }
    if (access->opcode == OP_STORE) {
        return arena_printf(arena, "({ %s new = %s; __atomic_store(%s, &new, %d); })", type,
                            operand(at, 1), object, order);
    }
    if (access->opcode == OP_COMPARE_EXCHANGE) {
        return arena_printf(arena,
                            "({ %s old = %s, new = %s; __atomic_compare_exchange(%s, &old, &new, "
                            "0, %d, 0); old; })",
                            type, operand(at, 1), operand(at, 2), object, order);
    }
    if (access->operation == OPERATOR_EXCHANGE) {
        return arena_printf(arena,
                            "({ %s old, new = %s; __atomic_exchange(%s, &new, &old, %d); old; })",
                            type, operand(at, 1), object, order);
    }
    return arena_printf(
        arena, "(%s)__atomic_fetch_%s((%s *)%s, %s, %d)", type, fetches[access->operation],
        printed_type(at->printer, access->operands[1].type), operand(at, 0), operand(at, 1), order);
}

static const char *access_expression(const Position *at) {
    const Instruction *access = at->instruction;
    if (access->opcode == OP_ZERO) {
        return arena_printf(at->printer->arena, "__builtin_memset(%s, 0, %" PRIu64 ")",
                            operand(at, 0), type_size(access->type));
    }
    if (access->order != ORDER_PLAIN) {
        return atomic_access(at);
    }
    return access->opcode == OP_LOAD
               ? accessed_object(at)
               : arena_printf(at->printer->arena, "%s = %s", accessed_object(at), operand(at, 1));
}

// The parameters that the callee is called as having. One without a prototype may be variadic.
static const char *call_parameters(const Position *at, const Function *callee) {
    const Instruction *call = at->instruction;
    const Type *type = call->type;
    uint32_t count = type->has_prototype ? type->parameters.count : call->operand_count - 1;
    bool is_open = type->has_prototype
                       ? type->is_variadic
                       : !callee || !callee->is_defined || callee->type->is_variadic;
    Text text = {.arena = at->printer->arena};
    for (uint32_t i = 0; i < count; i++) {
        text_printf(&text, "%s%s", i ? ", " : "",
                    printed_type(at->printer, call->operands[i + 1].type));
    }
    text_add(&text, count == 0 ? "void" : is_open ? ", ..." : "");
    return text_string(&text);
}

static const char *call_expression(const Position *at) {
    const Printer *printer = at->printer;
    const Instruction *call = at->instruction;
    const Function *callee = call_target(printer->program, call);
    const char *result = printed_type(printer, call->type->target);
    const char *parameters = call_parameters(at, callee);
    Text text = {.arena = printer->arena};
    if (callee && (function_is_builtin(callee) ||
                   (same_string(parameters, printed_parameters(printer, callee, false)) &&
                    same_string(result, printed_type(printer, callee->type->target))))) {
        text_printf(&text, "%s(", printed_function_name(printer, call->operands[0].function));
    } else {
        text_printf(&text, "((%s (*)(%s))%s)(", result, parameters, operand(at, 0));
    }
    for (uint32_t i = 1; i < call->operand_count; i++) {
        text_printf(&text, "%s%s", i > 1 ? ", " : "", operand(at, i));
    }
    text_add_char(&text, ')');
    return text_string(&text);
}

static const char *expression(const Position *at) {
    Arena *arena = at->printer->arena;
    const Instruction *instruction = at->instruction;
    const Type *result = instruction->result.type;
    switch (instruction->opcode) {
    case OP_FIELD:
        return arena_printf(arena, "(char *)%s + %" PRIu64, operand(at, 0),
                            instruction->field->offset);
    case OP_ELEMENT:
    case OP_OFFSET:
        return arena_printf(arena, "(char *)%s + (long)%s * %" PRIu64 "L", operand(at, 0),
                            operand(at, 1), type_size(result->target));
    case OP_ALLOCATE:
        return arena_printf(arena, "__builtin_alloca(%s)", operand(at, 0));
    case OP_CONVERT:
        return arena_printf(arena, "(%s)%s", printed_type(at->printer, result), operand(at, 0));
    case OP_UNARY:
        return arena_printf(arena, "%s%s", operator_spelling(instruction->operation),
                            operand(at, 0));
    case OP_BINARY:
        return arena_printf(arena, "%s %s %s", operand(at, 0),
                            operator_spelling(instruction->operation), operand(at, 1));
    case OP_CALL:
        return call_expression(at);
    case OP_FENCE:
        return arena_printf(arena, "__atomic_thread_fence(%d)", builtin_order(instruction->order));
    case OP_VA_START:
        return arena_printf(arena, "__builtin_va_start(LIST(%s), a%u)", operand(at, 0),
                            at->function->parameter_count - 1);
    case OP_VA_ARG:
        return arena_printf(arena, "__builtin_va_arg(LIST(%s), %s)", operand(at, 0),
                            printed_type(at->printer, result));
    case OP_VA_COPY:
        return arena_printf(arena, "__builtin_va_copy(LIST(%s), LIST(%s))", operand(at, 0),
                            operand(at, 1));
    case OP_VA_END:
        return arena_printf(arena, "__builtin_va_end(LIST(%s))", operand(at, 0));
    default:
        return opcode_is_access(instruction->opcode) ? access_expression(at) : "__builtin_trap()";
    }
}

static void print_switch(const Position *at) {
    const Printer *printer = at->printer;
    const BlockIdVec *successors = &at->block->successors;
    Value bound = {.kind = VALUE_INTEGER, .type = at->instruction->operands[0].type};
    fprintf(printer->out, "    switch (%s) {\n", operand(at, 0));
    for (uint32_t i = 1; i < successors->count; i++) {
        CaseRange range = at->instruction->cases[i - 1];
        bound.integer = range.low;
        fprintf(printer->out, "    case %s", printed_value(printer, bound));
        if (range.high != range.low) {
            bound.integer = range.high;
            fprintf(printer->out, " ... %s", printed_value(printer, bound));
        }
        fprintf(printer->out, ": goto b%u;\n", successors->items[i].index);
    }
    fprintf(printer->out, "    default: goto b%u;\n    }\n", successors->items[0].index);
}

static void print_return(const Position *at) {
    const Type *result = at->function->type->target;
    if (at->instruction->operand_count) {
        fprintf(at->printer->out, "    return %s;\n", operand(at, 0));
    } else if (result->kind == TYPE_VOID) {
        fputs("    return;\n", at->printer->out);
    } else {
        fprintf(at->printer->out, "    { static %s none; return none; }\n",
                printed_type(at->printer, result));
    }
}

static void print_instruction(const Position *at) {
    FILE *out = at->printer->out;
    const Instruction *instruction = at->instruction;
    const BlockId *successors = at->block->successors.items;
    if (instruction->opcode == OP_JUMP) {
        fprintf(out, "    goto b%u;\n", successors[0].index);
    } else if (instruction->opcode == OP_BRANCH) {
        fprintf(out, "    if (%s) goto b%u; else goto b%u;\n", operand(at, 0), successors[0].index,
                successors[1].index);
    } else if (instruction->opcode == OP_SWITCH) {
        print_switch(at);
    } else if (instruction->opcode == OP_RETURN) {
        print_return(at);
    } else if (instruction->result.kind == VALUE_TEMP && instruction->opcode != OP_UNKNOWN) {
        fprintf(out, "    t%u = %s;\n", instruction->result.temp.index, expression(at));
    } else {
        fprintf(out, "    %s;\n", expression(at));
    }
}

static void print_variables(const Printer *printer, const Function *function) {
    for (uint32_t i = 0; i < function->locals.count; i++) {
        const Local *local = &function->locals.items[i];
        fprintf(printer->out, "    char l%u[%" PRIu64 "] ALIGNED(%u);%s%s\n", i,
                type_size(local->type), local->alignment, local->name ? " // " : "",
                local->name ? local->name : "");
    }
    for (uint32_t i = 0; i < function->temps.count; i++) {
        fprintf(printer->out, "    %s t%u;\n", printed_type(printer, function->temps.items[i].type),
                i);
    }
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        fprintf(printer->out, "    AT(%s, l%u) = a%u;\n",
                printed_type(printer, function->locals.items[i].type), i, i);
    }
}

void print_function_body(const Printer *printer, const Function *function) {
    fputs(" {\n", printer->out);
    print_variables(printer, function);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const Block *block = &function->blocks.items[i];
        if (i > 0) {
            fprintf(printer->out, "b%u:\n", i);
        }
        vec_each(instruction, &block->instructions) {
            print_instruction(&(Position){printer, function, block, instruction});
        }
    }
    fputs("}\n", printer->out);
}
