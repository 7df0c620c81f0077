#include "analyzer/passes/critical_reads.h"

typedef struct {
    uint32_t function;
    Value value;
} Use;

typedef Vec(Use) UseVec;

// What flows into something: a private variable, or a function's result.
typedef struct {
    UseVec sources;
    bool is_sliced;
} Inflow;

typedef struct {
    Arena *arena;
    const Program *program;
    bool **is_sliced, **is_critical;
    Inflow **variables, *results;
    UseVec work;
} Slicer;

// The private variable that the address is in, or NULL.
static Inflow *variable_at(const Slicer *slicer, uint32_t index, Value address) {
    const Function *function = &slicer->program->functions.items[index];
    for (const Instruction *step; (step = value_definition(function, address)) &&
                                  (step->opcode == OP_FIELD || step->opcode == OP_ELEMENT);) {
        address = step->operands[0];
    }
    return address.kind == VALUE_LOCAL && !function_local(function, address.local)->is_address_taken
               ? &slicer->variables[index][address.local.index]
               : NULL;
}

static bool never_returns(const Block *block) {
    return block_terminator(block)->opcode == OP_UNREACHABLE;
}

static void note_call(Slicer *slicer, uint32_t caller, const Instruction *call) {
    const Function *callee = call_target(slicer->program, call);
    for (uint32_t i = 1;
         callee && callee->is_defined && i < call->operand_count && i <= callee->parameter_count;
         i++) {
        vec_push(slicer->arena, &slicer->variables[call->operands[0].function.index][i - 1].sources,
                 (Use){caller, call->operands[i]});
    }
}

static void note_instruction(Slicer *slicer, uint32_t index, const Block *block,
                             const Instruction *instruction) {
    const Function *function = &slicer->program->functions.items[index];
    const Value *operands = instruction->operands;
    if (opcode_is_access(instruction->opcode)) {
        Inflow *variable = variable_at(slicer, index, operands[0]);
        if (variable && instruction->opcode == OP_STORE) {
            vec_push(slicer->arena, &variable->sources, (Use){index, operands[1]});
        }
        vec_push(slicer->arena, &slicer->work, (Use){index, operands[0]});
    } else if (instruction->opcode == OP_CALL) {
        note_call(slicer, index, instruction);
    } else if (instruction->opcode == OP_RETURN && instruction->operand_count) {
        vec_push(slicer->arena, &slicer->results[index].sources, (Use){index, operands[0]});
    } else if (instruction->opcode == OP_BINARY && (instruction->operation == OPERATOR_DIVIDE ||
                                                    instruction->operation == OPERATOR_REMAINDER)) {
        vec_push(slicer->arena, &slicer->work, (Use){index, operands[1]});
    } else if (instruction->opcode == OP_BRANCH) {
        vec_each(successor, &block->successors) {
            if (never_returns(function_block(function, *successor))) {
                vec_push(slicer->arena, &slicer->work, (Use){index, operands[0]});
            }
        }
    }
}

static void slice_inflow(Slicer *slicer, Inflow *inflow) {
    if (!inflow->is_sliced) {
        inflow->is_sliced = true;
        vec_append(slicer->arena, &slicer->work, &inflow->sources);
    }
}

static void slice(Slicer *slicer, Use use) {
    const Function *function = &slicer->program->functions.items[use.function];
    const Instruction *step = value_definition(function, use.value);
    if (!step || slicer->is_sliced[use.function][step->index]) {
        return;
    }
    slicer->is_sliced[use.function][step->index] = true;
    if (opcode_is_access(step->opcode)) {
        Inflow *variable = variable_at(slicer, use.function, step->operands[0]);
        slicer->is_critical[use.function][step->index] = !variable;
        if (variable) {
            slice_inflow(slicer, variable);
        }
    } else if (step->opcode == OP_CALL) {
        if (step->operands[0].kind == VALUE_FUNCTION) {
            slice_inflow(slicer, &slicer->results[step->operands[0].function.index]);
        }
    } else {
        for (uint32_t i = 0; i < step->operand_count; i++) {
            vec_push(slicer->arena, &slicer->work, (Use){use.function, step->operands[i]});
        }
    }
}

bool **critical_reads_find(Arena *arena, const Program *program) {
    Arena *scratch = arena_create();
    uint32_t count = program->functions.count;
    Slicer slicer = {scratch,
                     program,
                     arena_array(scratch, bool *, count),
                     arena_array(arena, bool *, count),
                     arena_array(scratch, Inflow *, count),
                     arena_array(scratch, Inflow, count)};
    for (uint32_t i = 0; i < count; i++) {
        const Function *function = &program->functions.items[i];
        slicer.is_sliced[i] = arena_array(scratch, bool, function->instruction_count);
        slicer.is_critical[i] = arena_array(arena, bool, function->instruction_count);
        slicer.variables[i] = arena_array(scratch, Inflow, function->locals.count);
    }
    for (uint32_t i = 0; i < count; i++) {
        vec_each(block, &program->functions.items[i].blocks) {
            vec_each(instruction, &block->instructions) {
                note_instruction(&slicer, i, block, instruction);
            }
        }
    }
    while (slicer.work.count) {
        slice(&slicer, vec_pop(&slicer.work));
    }
    arena_destroy(scratch);
    return slicer.is_critical;
}
