#include "analyzer/ir/validate.h"

#include "base/map.h"

#define ANY_NUMBER UINT32_MAX

// Each `_fault` function returns what is wrong, or NULL.
typedef struct {
    const Program *program;
    const Function *function;
    uint32_t *dominators; // The nearest one of each block; it has a lower number.
    Temp position;        // Of the instruction that is being checked.
} Validator;

static const struct {
    uint32_t fewest_operands, most_operands;
    enum {
        RESULT_NEVER,
        RESULT_ALWAYS,
        RESULT_MAYBE
    } result;
    bool takes_address; // As operand 0.
} shapes[] = {
    [OP_LOAD] = {1, 1, RESULT_ALWAYS, true},
    [OP_STORE] = {2, 2, RESULT_NEVER, true},
    [OP_ZERO] = {1, 1, RESULT_NEVER, true},
    [OP_ATOMIC_UPDATE] = {2, 2, RESULT_ALWAYS, true},
    [OP_COMPARE_EXCHANGE] = {3, 3, RESULT_ALWAYS, true},
    [OP_FIELD] = {1, 1, RESULT_ALWAYS, true},
    [OP_ELEMENT] = {2, 2, RESULT_ALWAYS, true},
    [OP_OFFSET] = {2, 2, RESULT_ALWAYS, true},
    [OP_ALLOCATE] = {1, 1, RESULT_ALWAYS},
    [OP_CONVERT] = {1, 1, RESULT_ALWAYS},
    [OP_UNARY] = {1, 1, RESULT_ALWAYS},
    [OP_BINARY] = {2, 2, RESULT_ALWAYS},
    [OP_CALL] = {1, ANY_NUMBER, RESULT_MAYBE, true},
    [OP_FENCE] = {0, 0, RESULT_NEVER},
    [OP_VA_START] = {1, 1, RESULT_NEVER, true},
    [OP_VA_ARG] = {1, 1, RESULT_ALWAYS, true},
    [OP_VA_COPY] = {2, 2, RESULT_NEVER, true},
    [OP_VA_END] = {1, 1, RESULT_NEVER, true},
    [OP_UNKNOWN] = {0, ANY_NUMBER, RESULT_MAYBE},
    [OP_JUMP] = {0, 0, RESULT_NEVER},
    [OP_BRANCH] = {1, 1, RESULT_NEVER},
    [OP_SWITCH] = {1, 1, RESULT_NEVER},
    [OP_RETURN] = {0, 1, RESULT_NEVER},
    [OP_UNREACHABLE] = {0, 0, RESULT_NEVER},
};

static const char *unless(bool holds, const char *fault) {
    return holds ? NULL : fault;
}

static bool is_dominated(const Validator *validator, const Temp *temp) {
    uint32_t block = validator->position.block.index;
    if (block == temp->block.index) {
        return temp->position < validator->position.position;
    }
    while (block > temp->block.index) {
        block = validator->dominators[block];
    }
    return block == temp->block.index;
}

static const char *value_fault(const Validator *validator, Value value) {
    const Function *function = validator->function;
    if (value.kind == VALUE_NONE || !value.type) {
        return "an operand is missing";
    }
    if (value.kind >= VALUE_LOCAL && value.type->kind != TYPE_POINTER) {
        return "an address is no pointer";
    }
    switch (value.kind) {
    case VALUE_TEMP:
        if (!function || value.temp.index >= function->temps.count) {
            return "a temporary does not exist";
        }
        if (!type_same(value.type, function->temps.items[value.temp.index].type)) {
            return "a temporary is used with another type";
        }
        return unless(is_dominated(validator, &function->temps.items[value.temp.index]),
                      "a temporary does not dominate its use");
    case VALUE_INTEGER:
        return unless(type_is_integer(value.type) || value.type->kind == TYPE_POINTER,
                      "an integer has another type");
    case VALUE_FLOAT:
        return unless(value.type->kind == TYPE_FLOAT, "a floating number has another type");
    case VALUE_LOCAL:
        return unless(function && value.local.index < function->locals.count,
                      "a local does not exist");
    case VALUE_GLOBAL:
        return unless(value.global.index < validator->program->globals.count,
                      "a global does not exist");
    default:
        return unless(value.function.index < validator->program->functions.count,
                      "a function does not exist");
    }
}

static const char *access_fault(const Instruction *access) {
    if (!access->type || !type_same(access->type, access->operands[0].type->target)) {
        return "an access has another type than its address";
    }
    bool moves_pointer = access->opcode == OP_ATOMIC_UPDATE && access->type->kind == TYPE_POINTER &&
                         access->operation != OPERATOR_EXCHANGE;
    for (uint32_t i = 1; i < access->operand_count; i++) {
        if (moves_pointer ? !type_is_integer(access->operands[i].type)
                          : !type_same(access->operands[i].type, access->type)) {
            return "a stored value has another type than its place";
        }
    }
    if (access->opcode >= OP_ATOMIC_UPDATE && access->order == ORDER_PLAIN) {
        return "an atomic access has no order";
    }
    return unless(access->result.kind == VALUE_NONE || type_same(access->result.type, access->type),
                  "a loaded value has another type than its place");
}

static const char *binary_fault(const Instruction *binary) {
    const Type *left = binary->operands[0].type;
    const Type *right = binary->operands[1].type;
    if (operator_is_comparison(binary->operation)) {
        return unless(
            type_is_scalar(left) &&
                (left->kind == TYPE_POINTER ? right->kind == TYPE_POINTER : type_same(left, right)),
            "a comparison mixes types");
    }
    bool shifts =
        binary->operation == OPERATOR_SHIFT_LEFT || binary->operation == OPERATOR_SHIFT_RIGHT;
    return unless(type_is_arithmetic(left) && type_same(left, binary->result.type) &&
                      (shifts || type_same(left, right)),
                  "arithmetic mixes types");
}

static const char *call_fault(const Instruction *call) {
    const Type *callee = call->type;
    if (!callee || callee->kind != TYPE_FUNCTION ||
        call->operand_count <= callee->parameters.count) {
        return "a call does not fit its callee's type";
    }
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        const Type *parameter = callee->parameters.items[i];
        bool is_transparent = parameter->kind == TYPE_RECORD && parameter->record->is_transparent;
        if (!is_transparent && !type_same(parameter, call->operands[i + 1].type)) {
            return "an argument has another type than its parameter";
        }
    }
    return unless(type_same(call->result.type, callee->target),
                  "a call gives another type than its callee");
}

static const char *type_fault(const Validator *validator, const Instruction *instruction) {
    const Value *operands = instruction->operands;
    switch (instruction->opcode) {
    case OP_FIELD:
        return unless(operands[0].type->target->record == instruction->field->owner,
                      "a field is of another record");
    case OP_ELEMENT:
        return unless(operands[0].type->target->kind == TYPE_ARRAY &&
                          type_is_integer(operands[1].type),
                      "an element needs an array and an integer");
    case OP_OFFSET:
        return unless(type_is_integer(operands[1].type), "an offset is no integer");
    case OP_BINARY:
        return binary_fault(instruction);
    case OP_CALL:
        return call_fault(instruction);
    case OP_UNKNOWN:
        return unless(instruction->spelling, "an unknown instruction does not say what it is");
    case OP_BRANCH:
        return unless(type_is_scalar(operands[0].type) && operands[0].kind != VALUE_INTEGER,
                      "a branch is constant or on no scalar");
    case OP_SWITCH:
        return unless(type_is_integer(operands[0].type), "a switch is on no integer");
    case OP_RETURN:
        return unless(!instruction->operand_count ||
                          type_same(operands[0].type, validator->function->type->target),
                      "a result has another type than its function");
    default:
        return opcode_is_access(instruction->opcode) ? access_fault(instruction) : NULL;
    }
}

static const char *result_fault(const Validator *validator, const Instruction *instruction) {
    Value result = instruction->result;
    if (result.kind == VALUE_NONE) {
        return unless(shapes[instruction->opcode].result != RESULT_ALWAYS, "a result is missing");
    }
    bool is_listed = result.kind == VALUE_TEMP &&
                     result.temp.index < validator->function->temps.count &&
                     value_definition(validator->function, result) == instruction;
    return unless(shapes[instruction->opcode].result != RESULT_NEVER && is_listed,
                  "a result is not listed as defined here");
}

static const char *instruction_fault(const Validator *validator, const Block *block,
                                     const Instruction *instruction) {
    if (opcode_is_terminator(instruction->opcode) != (instruction == block_terminator(block))) {
        return "a block does not end with its only terminator";
    }
    if (instruction->operand_count < shapes[instruction->opcode].fewest_operands ||
        instruction->operand_count > shapes[instruction->opcode].most_operands) {
        return "the number of operands is wrong";
    }
    const char *fault = result_fault(validator, instruction);
    for (uint32_t i = 0; i < instruction->operand_count && !fault; i++) {
        fault = value_fault(validator, instruction->operands[i]);
    }
    if (!fault && shapes[instruction->opcode].takes_address) {
        fault =
            unless(instruction->operands[0].type->kind == TYPE_POINTER, "an address is no pointer");
    }
    return fault ? fault : type_fault(validator, instruction);
}

// `balance` sums, for each block, the edges into it less the predecessors that it lists.
static const char *edge_fault(const Function *function, uint32_t index, uint64_t *balance) {
    const Block *block = &function->blocks.items[index];
    if (block->instructions.count == 0) {
        return "a block is empty";
    }
    Opcode last = block_terminator(block)->opcode;
    uint32_t wanted = last == OP_BRANCH ? 2 : last == OP_JUMP;
    if (last == OP_SWITCH ? block->successors.count == 0 : block->successors.count != wanted) {
        return "the successors do not fit the terminator";
    }
    vec_each(successor, &block->successors) {
        if (successor->index == 0 || successor->index >= function->blocks.count) {
            return "a successor is the entry or does not exist";
        }
        balance[successor->index] += pair_key(index, 1);
    }
    bool follows_earlier = index == 0;
    vec_each(predecessor, &block->predecessors) {
        if (predecessor->index >= function->blocks.count) {
            return "a predecessor does not exist";
        }
        follows_earlier |= predecessor->index < index;
        balance[index] -= pair_key(predecessor->index, 1);
    }
    return unless(follows_earlier, "the blocks are not in reverse postorder");
}

static const char *graph_fault(Arena *arena, const Function *function) {
    if (function->is_defined != (function->blocks.count > 0) ||
        function->parameter_count > function->locals.count) {
        return "its blocks or parameters are missing";
    }
    uint64_t *balance = arena_array(arena, uint64_t, function->blocks.count);
    const char *fault = NULL;
    for (uint32_t i = 0; i < function->blocks.count && !fault; i++) {
        fault = edge_fault(function, i, balance);
    }
    for (uint32_t i = 0; i < function->blocks.count && !fault; i++) {
        fault = unless(balance[i] == 0, "the predecessors do not match the successors");
    }
    return fault;
}

static uint32_t common_dominator(const uint32_t *dominators, uint32_t left, uint32_t right) {
    while (left != right) {
        if (left > right) {
            left = dominators[left];
        } else {
            right = dominators[right];
        }
    }
    return left;
}

// By the iteration of Cooper, Harvey and Kennedy.
static uint32_t *find_dominators(Arena *arena, const Function *function) {
    uint32_t *dominators = arena_array(arena, uint32_t, function->blocks.count);
    for (bool is_first = true, has_changed = true; has_changed; is_first = false) {
        has_changed = is_first;
        for (uint32_t i = 1; i < function->blocks.count; i++) {
            uint32_t nearest = ANY_NUMBER;
            vec_each(predecessor, &function->blocks.items[i].predecessors) {
                if (!is_first || predecessor->index < i) {
                    nearest = nearest == ANY_NUMBER
                                  ? predecessor->index
                                  : common_dominator(dominators, nearest, predecessor->index);
                }
            }
            has_changed |= dominators[i] != nearest;
            dominators[i] = nearest;
        }
    }
    return dominators;
}

static bool validate_function(Arena *arena, const Program *program, const Function *function,
                              Error *error) {
    const char *fault = graph_fault(arena, function);
    if (fault) {
        return fail(error, "function `%s`: %s", function->name, fault);
    }
    Validator validator = {program, function, find_dominators(arena, function)};
    uint32_t count = 0;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const Block *block = &function->blocks.items[i];
        for (uint32_t position = 0; position < block->instructions.count; position++, count++) {
            const Instruction *instruction = &block->instructions.items[position];
            validator.position = (Temp){.block = {i}, .position = position};
            fault = instruction->index == count ? instruction_fault(&validator, block, instruction)
                                                : "it is misnumbered";
            if (fault) {
                return fail(error, "function `%s`, instruction %u (line %u): %s", function->name,
                            count, instruction->at.line, fault);
            }
        }
    }
    return count == function->instruction_count ||
           fail(error, "function `%s`: its instructions are miscounted", function->name);
}

static const char *global_fault(const Program *program, const Global *global) {
    uint64_t end_bit = 0;
    vec_each(initial, &global->initial) {
        const char *fault =
            initial->bytes ? NULL : value_fault(&(Validator){program}, initial->value);
        const Field *bits = initial->field && initial->field->is_bit_field ? initial->field : NULL;
        uint64_t first_bit = 8 * initial->offset + (bits ? bits->bit_offset : 0);
        if (fault || first_bit < end_bit) {
            return fault ? fault : "its initial values overlap or are out of order";
        }
        end_bit = first_bit + (bits ? bits->bit_width : 8 * type_size(initial->type));
    }
    return NULL;
}

bool program_validate(const Program *program, Error *error) {
    for (uint32_t i = 0; i < program->records.count; i++) {
        if (program->records.items[i]->index != i || !program->records.items[i]->name) {
            return fail(error, "record %u is misnumbered or has no name", i);
        }
    }
    vec_each(global, &program->globals) {
        const char *fault = global_fault(program, global);
        if (fault) {
            return fail(error, "global `%s`: %s", global->name ? global->name : "(literal)", fault);
        }
    }
    bool is_valid = true;
    for (uint32_t i = 0; i < program->functions.count && is_valid; i++) {
        Arena *arena = arena_create();
        is_valid = validate_function(arena, program, &program->functions.items[i], error);
        arena_destroy(arena);
    }
    return is_valid;
}
