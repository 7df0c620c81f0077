// The functions that run wholly in C, because they hold no step and touch nothing of Promela's.
#include <inttypes.h>

#include "extract/promela/writer.h"

void want_c_routine(Output *output, uint32_t routine) {
    vec_each(known, &output->c_routines) {
        if (*known == routine) {
            return;
        }
    }
    vec_push(output->plan->arena, &output->c_routines, routine);
}

static void write_return(Writer *writer) {
    const Routine *routine = routine_of(writer);
    if (writer->instruction->operand_count && routine->is_result_needed) {
        say_in_c(writer, "result = %s", c_value(&writer->scope, writer->instruction->operands[0]));
    }
    if (routine->has_frame) {
        say_in_c(writer, "model_leave(%s_frame)", routine->name);
    }
    say_in_c(writer, "return model_ascend(), result");
}

static void write_terminator(Writer *writer, const Block *block) {
    const Instruction *instruction = writer->instruction;
    const BlockId *next = block->successors.items;
    if (plan_unmodelled(plan_of(writer), instruction)) {
        say_fail(writer, "LIMIT_UNMODELLED");
    } else if (instruction->opcode == OP_BRANCH) {
        say_in_c(writer, "if (%s) goto block_%u; else goto block_%u",
                 c_condition(&writer->scope, instruction->operands[0]), next[0].index,
                 next[1].index);
    } else if (instruction->opcode == OP_RETURN) {
        write_return(writer);
    } else if (instruction->opcode == OP_UNREACHABLE) {
        say_fail(writer, "MODEL_UNREACHABLE");
    } else {
        if (instruction->opcode == OP_SWITCH) {
            say_in_c(writer, "chosen = %s", c_value(&writer->scope, instruction->operands[0]));
        }
        for (uint32_t i = 1; i < block->successors.count; i++) {
            CaseRange range = instruction->cases[i - 1];
            say_in_c(writer, "if (chosen - %" PRIu64 "UL <= %" PRIu64 "UL) goto block_%u",
                     (uint64_t)range.low, (uint64_t)range.high - (uint64_t)range.low,
                     next[i].index);
        }
        say_in_c(writer, "goto block_%u", next[0].index);
    }
}

static void write_block(Writer *writer, BlockId id) {
    const Routine *routine = routine_of(writer);
    const Block *block = function_block(routine->function, id);
    text_printf(&writer->text, "block_%u:\n", id.index);
    if (writer->scope.cells->blocks[id.index].is_loop_head) {
        say_in_c(writer, "model_loop(%u)", site_of(routine, &block->instructions.items[0]));
    }
    vec_each(instruction, &block->instructions) {
        if (!routine->is_kept[instruction->index]) {
            continue;
        }
        writer->instruction = instruction;
        move_to_site(writer, site_of(routine, instruction));
        if (opcode_is_terminator(instruction->opcode)) {
            write_terminator(writer, block);
        } else if (instruction->opcode == OP_CALL) {
            write_call(writer, instruction);
        } else {
            write_instruction(writer, instruction);
        }
    }
}

static void write_routine(Output *output, const Routine *routine, Text *declarations) {
    Arena *arena = output->plan->arena;
    const Function *function = routine->function;
    const Cells *cells = cells_assign(output->plan, routine, true);
    Writer writer = {output, {cells, ""}, {.arena = arena}};
    StringVec parameters = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (routine->locals[i].is_needed) {
            vec_push(arena, &parameters, arena_printf(arena, "Word %s", routine->locals[i].name));
        }
    }
    for (uint32_t i = parameters.count; i < cells->cells.count; i++) {
        const Cell *cell = &cells->cells.items[i];
        say_in_c(&writer, "Word %s%s", cell->name,
                 cell->length ? arena_printf(arena, "[%u] = {0}", cell->length) : " = 0");
    }
    if (function->type->is_variadic) {
        vec_push(arena, &parameters, arena_printf(arena, "Word %s_rest", routine->name));
    }
    say_in_c(&writer, "Word result = 0, %s_frame = 0", routine->name);
    say_in_c(&writer, "uint64_t chosen = 0");
    say_in_c(&writer, "model_descend(call_site)");
    vec_push(arena, &parameters, "int call_site");
    write_frame(&writer);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        write_block(&writer, (BlockId){i});
    }
    const char *head = arena_printf(arena, "static Word %s_c(%s)", routine->name,
                                    strings_join(arena, &parameters, ", "));
    text_printf(declarations, "%s;\n", head);
    text_printf(&output->code, "%s {\n%s}\n\n", head, text_string(&writer.text));
}

void write_c_routines(Output *output, Text *declarations) {
    for (uint32_t i = 0; i < output->c_routines.count; i++) {
        write_routine(output, &output->plan->routines[output->c_routines.items[i]], declarations);
    }
}
