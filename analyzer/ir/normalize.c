#include "analyzer/ir/normalize.h"

typedef struct {
    Arena *keep, *scratch;
    Function *draft;
    uint32_t *entries; // How many reachable edges lead to each block of the draft.
    uint32_t *block_numbers, *temp_numbers;
} Normalizer;

static bool only_jumps(const Block *block) {
    return block->instructions.count == 1 && block->instructions.items[0].opcode == OP_JUMP;
}

// Points each edge past the blocks that do nothing. Of an empty loop, one block is left.
static void bypass_empty_blocks(Arena *scratch, Function *draft) {
    Block *blocks = draft->blocks.items;
    uint32_t *ends = arena_array(scratch, uint32_t, draft->blocks.count); // No edge leads to 0.
    IndexVec path = {0};
    vec_each(block, &draft->blocks) {
        vec_each(successor, &block->successors) {
            uint32_t end = successor->index;
            while (!ends[end] && only_jumps(&blocks[end])) {
                ends[end] = end;
                vec_push(scratch, &path, end);
                end = blocks[end].successors.items[0].index;
            }
            successor->index = ends[end] ? ends[end] : end;
            while (path.count) {
                ends[vec_pop(&path)] = successor->index;
            }
        }
    }
}

// Visits later successors first, so that the reverse follows the source. Counts `entries`.
static IndexVec postorder(Normalizer *normalizer) {
    const Function *draft = normalizer->draft;
    uint32_t *visited_edges = arena_array(normalizer->scratch, uint32_t, draft->blocks.count);
    IndexVec order = {0};
    IndexVec stack = {0};
    vec_push(normalizer->scratch, &stack, 0);
    while (stack.count) {
        uint32_t index = vec_last(&stack);
        const Block *block = &draft->blocks.items[index];
        if (visited_edges[index] == block->successors.count) {
            vec_push(normalizer->scratch, &order, vec_pop(&stack));
            continue;
        }
        uint32_t next =
            block->successors.items[block->successors.count - ++visited_edges[index]].index;
        if (normalizer->entries[next]++ == 0) {
            vec_push(normalizer->scratch, &stack, next);
        }
    }
    return order;
}

// The block that only this one leads to, and always does; or NULL.
static Block *continuation(const Normalizer *normalizer, const Block *block) {
    if (block_terminator(block)->opcode != OP_JUMP) {
        return NULL;
    }
    uint32_t next = block->successors.items[0].index;
    return normalizer->entries[next] == 1 ? &normalizer->draft->blocks.items[next] : NULL;
}

static void absorb_continuations(const Normalizer *normalizer, Block *block) {
    for (Block *next = continuation(normalizer, block); next;
         next = continuation(normalizer, block)) {
        block->instructions.count--;
        vec_append(normalizer->scratch, &block->instructions, &next->instructions);
        block->successors = next->successors;
        next->instructions.count = 0;
    }
}

static void copy_instruction(const Normalizer *normalizer, Function *function,
                             Instruction *instruction, Temp place) {
    instruction->index = function->instruction_count++;
    instruction->operands = instruction->operand_count
                                ? arena_copy(normalizer->keep, instruction->operands,
                                             instruction->operand_count * sizeof(Value))
                                : NULL;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        Value *operand = &instruction->operands[i];
        if (operand->kind == VALUE_TEMP) {
            operand->temp.index = normalizer->temp_numbers[operand->temp.index];
        }
    }
    if (instruction->result.kind == VALUE_TEMP) {
        place.type = instruction->result.type;
        normalizer->temp_numbers[instruction->result.temp.index] = function->temps.count;
        instruction->result.temp.index = function->temps.count;
        function->temps.items[function->temps.count++] = place;
    }
}

#define copy_exactly(arena, to, from)                                                            \
    do {                                                                                         \
        (to)->items = arena_copy((arena), (from)->items, (from)->count * sizeof *(from)->items); \
        (to)->count = (to)->capacity = (from)->count;                                            \
    } while (0)

static void copy_block(const Normalizer *normalizer, Function *function, uint32_t original) {
    const Block *from = &normalizer->draft->blocks.items[original];
    BlockId id = {normalizer->block_numbers[original]};
    Block *block = &function->blocks.items[id.index];
    copy_exactly(normalizer->keep, &block->instructions, &from->instructions);
    copy_exactly(normalizer->keep, &block->successors, &from->successors);
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        copy_instruction(normalizer, function, &block->instructions.items[i],
                         (Temp){.block = id, .position = i});
    }
    vec_each(successor, &block->successors) {
        successor->index = normalizer->block_numbers[successor->index];
        vec_push(normalizer->keep, &function->blocks.items[successor->index].predecessors, id);
    }
}

void function_normalize(Arena *keep, Arena *scratch, Function *draft, Function *function) {
    Normalizer normalizer = {
        .keep = keep,
        .scratch = scratch,
        .draft = draft,
        .entries = arena_array(scratch, uint32_t, draft->blocks.count),
        .block_numbers = arena_array(scratch, uint32_t, draft->blocks.count),
        .temp_numbers = arena_array(scratch, uint32_t, draft->temps.count),
    };
    bypass_empty_blocks(scratch, draft);
    IndexVec order = postorder(&normalizer);
    IndexVec kept = {0};
    while (order.count) {
        uint32_t index = vec_pop(&order);
        if (draft->blocks.items[index].instructions.count) {
            absorb_continuations(&normalizer, &draft->blocks.items[index]);
            normalizer.block_numbers[index] = kept.count;
            vec_push(scratch, &kept, index);
        }
    }
    copy_exactly(keep, &function->locals, &draft->locals);
    function->temps.items = arena_array(keep, Temp, draft->temps.count);
    function->temps.capacity = draft->temps.count;
    function->temps.count = function->instruction_count = 0;
    function->blocks.items = arena_array(keep, Block, kept.count);
    function->blocks.count = function->blocks.capacity = kept.count;
    vec_each(index, &kept) {
        copy_block(&normalizer, function, *index);
    }
}

static void mark_taken(Program *program, Function *function, Value address) {
    if (address.kind == VALUE_LOCAL) {
        function->locals.items[address.local.index].is_address_taken = true;
    } else if (address.kind == VALUE_GLOBAL) {
        program->globals.items[address.global.index].is_address_taken = true;
    } else if (address.kind == VALUE_FUNCTION) {
        program->functions.items[address.function.index].is_address_taken = true;
    }
}

static bool keeps_address_private(const Instruction *instruction, uint32_t operand) {
    Opcode opcode = instruction->opcode;
    if (opcode == OP_CALL) {
        return operand == 0 && instruction->operands[0].kind == VALUE_FUNCTION;
    }
    return (opcode >= OP_VA_START && opcode <= OP_VA_END) ||
           (operand == 0 &&
            (opcode_is_access(opcode) || opcode == OP_FIELD || opcode == OP_ELEMENT));
}

// `roots` holds, for each temporary that is the address of a part, the address of the whole.
static void mark_operands(Program *program, Function *function, const Instruction *instruction,
                          Value *roots) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        Value operand = instruction->operands[i];
        Value root = operand.kind == VALUE_TEMP ? roots[operand.temp.index] : operand;
        if (!keeps_address_private(instruction, i)) {
            mark_taken(program, function, root);
        } else if (instruction->opcode == OP_FIELD || instruction->opcode == OP_ELEMENT) {
            roots[instruction->result.temp.index] = root;
        }
    }
}

void program_mark_taken_addresses(Program *program) {
    vec_each(function, &program->functions) {
        Arena *arena = arena_create();
        Value *roots = arena_array(arena, Value, function->temps.count);
        vec_each(block, &function->blocks) {
            vec_each(instruction, &block->instructions) {
                mark_operands(program, function, instruction, roots);
            }
        }
        arena_destroy(arena);
    }
    vec_each(global, &program->globals) {
        vec_each(initial, &global->initial) {
            if (initial->value.kind == VALUE_GLOBAL) {
                program->globals.items[initial->value.global.index].is_address_taken = true;
            } else if (initial->value.kind == VALUE_FUNCTION) {
                program->functions.items[initial->value.function.index].is_address_taken = true;
            }
        }
    }
}
