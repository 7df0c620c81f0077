#include "analyzer/ir/dump.h"

#include <assert.h>
#include <inttypes.h>

#include "base/path.h"

typedef struct {
    Arena *arena;
    const Program *program;
    const Function *function;
    FILE *out;
} Dumper;

static const char *const opcode_names[] = {
    "load",     "store",    "zero",        "update", "compare_exchange", "field", "element",
    "offset",   "allocate", "convert",     "unary",  "binary",           "call",  "fence",
    "va_start", "va_arg",   "va_copy",     "va_end", "unknown",          "jump",  "branch",
    "switch",   "return",   "unreachable",
};

static const char *const operator_names[] = {
    "add",     "subtract",      "multiply",    "divide",     "remainder", "and",      "or",
    "xor",     "shift_left",    "shift_right", "equal",      "not_equal", "less",     "less_equal",
    "greater", "greater_equal", "negate",      "complement", "nand",      "exchange",
};

static const char *const order_names[] = {"",         " relaxed", " consume", " acquire",
                                          " release", " acq_rel", " seq_cst"};

static void dump_location(const Dumper *dumper, const Location *at) {
    if (at->file) {
        fprintf(dumper->out, "  @%s:%u:%u", path_base_name(at->file), at->line, at->column);
    }
    fputc('\n', dumper->out);
}

static void dump_global_name(const Dumper *dumper, GlobalId id) {
    const Global *global = program_global(dumper->program, id);
    if (global->name) {
        fputs(global->name, dumper->out);
    } else {
        fprintf(dumper->out, "%s.%u", global->kind == GLOBAL_STRING ? "string" : "literal",
                id.index);
    }
}

static void dump_local_name(const Dumper *dumper, LocalId id) {
    assert(dumper->function);
    const char *name = function_local(dumper->function, id)->name;
    fprintf(dumper->out, "%s.%u", name ? name : "", id.index);
}

static void dump_value(const Dumper *dumper, Value value) {
    FILE *out = dumper->out;
    switch (value.kind) {
    case VALUE_NONE:
        break;
    case VALUE_TEMP:
        fprintf(out, "%%%u", value.temp.index);
        break;
    case VALUE_INTEGER:
        fprintf(out, value.type->is_signed ? "%" PRId64 : "%" PRIu64, value.integer);
        break;
    case VALUE_FLOAT:
        fprintf(out, "%.17Lg", *value.real);
        break;
    case VALUE_LOCAL:
        fputc('&', out);
        dump_local_name(dumper, value.local);
        break;
    case VALUE_GLOBAL:
        fputc('&', out);
        dump_global_name(dumper, value.global);
        break;
    case VALUE_FUNCTION:
        fputs(program_function(dumper->program, value.function)->name, out);
        break;
    }
}

static void dump_successors(const Dumper *dumper, const Block *block) {
    const Instruction *terminator = block_terminator(block);
    for (uint32_t i = 0; i < block->successors.count; i++) {
        fputs(i ? ", " : " -> ", dumper->out);
        if (terminator->opcode == OP_SWITCH && i > 0) {
            CaseRange range = terminator->cases[i - 1];
            fprintf(dumper->out, "%" PRId64, range.low);
            if (range.high != range.low) {
                fprintf(dumper->out, "...%" PRId64, range.high);
            }
            fputs(": ", dumper->out);
        }
        fprintf(dumper->out, "b%u", block->successors.items[i].index);
    }
}

static void dump_instruction(const Dumper *dumper, const Block *block,
                             const Instruction *instruction) {
    FILE *out = dumper->out;
    Opcode opcode = instruction->opcode;
    fputs("    ", out);
    if (instruction->result.kind == VALUE_TEMP) {
        fprintf(out, "%%%u: %s = ", instruction->result.temp.index,
                type_spelling(dumper->arena, instruction->result.type));
    }
    fputs(opcode == OP_UNARY || opcode == OP_BINARY ? operator_names[instruction->operation]
                                                    : opcode_names[opcode],
          out);
    if (opcode == OP_ATOMIC_UPDATE) {
        fprintf(out, " %s", operator_names[instruction->operation]);
    }
    fprintf(out, "%s%s%s", order_names[instruction->order],
            instruction->is_volatile ? " volatile" : "",
            instruction->is_initialization ? " initial" : "");
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        dump_value(dumper, instruction->operands[i]);
    }
    if (opcode == OP_FIELD) {
        fprintf(out, " .%s", instruction->field->name ? instruction->field->name : "(anonymous)");
    } else if (opcode_is_access(opcode) && instruction->field) {
        fprintf(out, " bits %u:%u", instruction->field->bit_offset, instruction->field->bit_width);
    } else if (opcode_is_terminator(opcode)) {
        dump_successors(dumper, block);
    }
    if (instruction->spelling) {
        fprintf(out, "  \"%s\"", instruction->spelling);
    }
    dump_location(dumper, instruction->spelling ? &instruction->at : &(Location){0});
}

static void dump_function(const Dumper *dumper) {
    const Function *function = dumper->function;
    fprintf(dumper->out, "%s%s%s %s: %s", function->linkage == LINKAGE_INTERNAL ? "static " : "",
            function->is_weak ? "weak " : "",
            function->is_defined   ? "function"
            : function->is_skipped ? "skipped"
                                   : "declared",
            function->name, type_spelling(dumper->arena, function->type));
    dump_location(dumper, function->is_system ? &(Location){0} : &function->at);
    for (uint32_t i = 0; i < function->locals.count; i++) {
        const Local *local = &function->locals.items[i];
        fputs(i < function->parameter_count ? "  parameter " : "  local ", dumper->out);
        dump_local_name(dumper, (LocalId){i});
        fprintf(dumper->out, ": %s%s\n", type_spelling(dumper->arena, local->type),
                local->is_address_taken ? ", address taken" : "");
    }
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const Block *block = &function->blocks.items[i];
        fprintf(dumper->out, "  b%u:\n", i);
        vec_each(instruction, &block->instructions) {
            dump_instruction(dumper, block, instruction);
        }
    }
}

static void dump_initial_value(const Dumper *dumper, const InitialValue *initial) {
    fprintf(dumper->out, "  +%" PRIu64 " = ", initial->offset);
    if (initial->bytes) {
        fputc('"', dumper->out);
        for (uint64_t i = 0; i < type_size(initial->type); i++) {
            unsigned char byte = (unsigned char)initial->bytes[i];
            fprintf(dumper->out,
                    byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' ? "%c" : "\\%03o",
                    byte);
        }
        fputc('"', dumper->out);
    }
    dump_value(dumper, initial->value);
    if (initial->addend) {
        fprintf(dumper->out, " %+" PRId64, initial->addend);
    }
    fputc('\n', dumper->out);
}

static void dump_global(const Dumper *dumper, GlobalId id) {
    const Global *global = program_global(dumper->program, id);
    fprintf(dumper->out, "%s%s%s ", global->linkage == LINKAGE_INTERNAL ? "static " : "",
            global->is_thread_local ? "thread-local " : "",
            global->is_defined ? "global" : "extern");
    dump_global_name(dumper, id);
    fprintf(dumper->out, ": %s%s", type_spelling(dumper->arena, global->type),
            global->is_address_taken ? ", address taken" : "");
    dump_location(dumper, global->is_system ? &(Location){0} : &global->at);
    vec_each(initial, &global->initial) {
        dump_initial_value(dumper, initial);
    }
}

static void dump_record(const Dumper *dumper, const Record *record) {
    fprintf(dumper->out, "record %s: size %" PRIu64 ", alignment %u\n", record->name, record->size,
            record->alignment);
    vec_each(field, &record->fields) {
        fprintf(dumper->out, "  +%" PRIu64 " %s: %s", field->offset,
                field->name ? field->name : "(anonymous)",
                type_spelling(dumper->arena, field->type));
        if (field->is_bit_field) {
            fprintf(dumper->out, ", bits %u:%u", field->bit_offset, field->bit_width);
        }
        fputc('\n', dumper->out);
    }
}

void program_dump(const Program *program, FILE *out) {
    Dumper dumper = {.arena = arena_create(), .program = program, .out = out};
    vec_each(record, &program->records) {
        if ((*record)->is_complete) {
            dump_record(&dumper, *record);
        }
    }
    for (uint32_t i = 0; i < program->globals.count; i++) {
        dump_global(&dumper, (GlobalId){i});
    }
    vec_each(function, &program->functions) {
        arena_destroy(dumper.arena);
        dumper.arena = arena_create();
        dumper.function = function;
        dump_function(&dumper);
    }
    arena_destroy(dumper.arena);
}
