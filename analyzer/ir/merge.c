#include "analyzer/ir/merge.h"

static void renumber(const Program *whole, Value *value) {
    if (value->kind == VALUE_GLOBAL) {
        value->global.index += whole->globals.count;
    } else if (value->kind == VALUE_FUNCTION) {
        value->function.index += whole->functions.count;
    }
}

static void renumber_function(const Program *whole, Function *function) {
    function->unit += whole->units.count;
    vec_each(block, &function->blocks) {
        vec_each(instruction, &block->instructions) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                renumber(whole, &instruction->operands[i]);
            }
        }
    }
}

void program_append(Arena *arena, Program *whole, Program *added) {
    vec_each(function, &added->functions) {
        renumber_function(whole, function);
    }
    vec_each(global, &added->globals) {
        global->unit += whole->units.count;
        vec_each(initial, &global->initial) {
            renumber(whole, &initial->value);
        }
    }
    vec_append(arena, &whole->units, &added->units);
    vec_append(arena, &whole->functions, &added->functions);
    vec_append(arena, &whole->globals, &added->globals);
    vec_append(arena, &whole->records, &added->records);
}
