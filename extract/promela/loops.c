// What a function's loops are like.
#include "base/bits.h"
#include "extract/promela/cells.h"

// In Promela statements, of which SPIN allows 2,048 in a d_step.
enum {
    LARGEST_DENSE_LOOP = 1500,
    STATEMENTS_OF_AN_INSTRUCTION = 8,
    STATEMENTS_OF_A_CHECK = 24,
};

static bool always_pauses(const Cells *cells, const Block *block) {
    vec_each(instruction, &block->instructions) {
        if (plan_pause(cells->plan, cells->routine, instruction) == PAUSE_ALWAYS) {
            return true;
        }
    }
    return false;
}

// Adds the blocks that lead to `from` within the loop; if `avoids_pauses`, only by ways with none.
static void walk_back(const Cells *cells, uint32_t head, uint32_t from, bool avoids_pauses,
                      uint64_t *body) {
    const Block *block = &cells->routine->function->blocks.items[from];
    if (from < head || bits_has(body, from) || (avoids_pauses && always_pauses(cells, block))) {
        return;
    }
    bits_add(body, from);
    for (uint32_t i = 0; from != head && i < block->predecessors.count; i++) {
        walk_back(cells, head, block->predecessors.items[i].index, avoids_pauses, body);
    }
}

// A way out that only ends the process is taken for the handling of an error.
static bool is_dead_end(const Cells *cells, const Block *block) {
    vec_each(instruction, &block->instructions) {
        const Function *callee =
            instruction->opcode == OP_CALL ? call_target(cells->plan->program, instruction) : NULL;
        const LibraryCall *library =
            callee ? cells->plan->routines[instruction->operands[0].function.index].library : NULL;
        if (library && library->kind == CALL_END_THREAD) {
            return false;
        }
    }
    return block_terminator(block)->opcode == OP_UNREACHABLE;
}

// How many statements it may come to; more than any loop may hold if it can't be in a d_step.
static uint32_t weight_of(const Cells *cells, const Instruction *instruction) {
    const Plan *plan = cells->plan;
    if (cells_clears_at(cells, instruction) || plan_unmodelled(plan, instruction)) {
        return LARGEST_DENSE_LOOP;
    }
    if (instruction->opcode == OP_CALL) {
        const LibraryCall *library = plan_named_library_call(plan, cells->routine, instruction);
        bool is_plain = !library ||
                        (library->kind >= CALL_NOTHING && library->kind < CALL_ALLOCATE) ||
                        (library->kind == CALL_ALLOCATE && !plan->options->fails_allocations);
        return is_plain ? STATEMENTS_OF_AN_INSTRUCTION : LARGEST_DENSE_LOOP;
    }
    const Variable *variable = plan_accessed_variable(plan, cells->routine, instruction);
    bool is_checked = (variable && variable->is_global) || instruction->opcode == OP_ELEMENT ||
                      may_divide_badly(instruction);
    return is_checked ? STATEMENTS_OF_A_CHECK
                      : cells_is_statement(cells, instruction) * STATEMENTS_OF_AN_INSTRUCTION;
}

// A loop that changes nothing can only be waiting, and so had better give way soon.
static bool is_dense(const Cells *cells, uint32_t head, const uint64_t *body) {
    const Function *function = cells->routine->function;
    uint32_t weight = 0;
    bool stores = false;
    for (uint32_t i = head; i < function->blocks.count && weight < LARGEST_DENSE_LOOP; i++) {
        const Block *block = &function->blocks.items[i];
        if (!bits_has(body, i)) {
            continue;
        }
        weight += STATEMENTS_OF_AN_INSTRUCTION * block->successors.count;
        vec_each(from, &block->predecessors) {
            weight += i != head && !bits_has(body, from->index) ? LARGEST_DENSE_LOOP : 0;
            weight += from->index >= i ? 2 * cells->cells.count : 0;
        }
        vec_each(instruction, &block->instructions) {
            bool is_kept = cells->routine->is_kept[instruction->index];
            weight += is_kept && weight < LARGEST_DENSE_LOOP ? weight_of(cells, instruction) : 0;
            stores |= is_kept && instruction->opcode == OP_STORE;
        }
    }
    return stores && weight < LARGEST_DENSE_LOOP;
}

static void study_loop(Cells *cells, uint32_t head) {
    const Function *function = cells->routine->function;
    BlockFacts *facts = &cells->blocks[head];
    uint64_t *body = bits_create(cells->plan->arena, function->blocks.count);
    uint64_t *quiet = bits_create(cells->plan->arena, function->blocks.count);
    vec_each(from, &function->blocks.items[head].predecessors) {
        facts->is_loop_head |= from->index >= head;
        walk_back(cells, head, from->index, false, body);
        walk_back(cells, head, from->index, true, quiet);
    }
    facts->may_spin = facts->is_loop_head && bits_has(quiet, head);
    facts->dense_body = facts->may_spin && is_dense(cells, head, body) ? body : NULL;
    facts->is_endless = facts->is_loop_head;
    for (uint32_t i = head; facts->is_endless && i < function->blocks.count; i++) {
        const BlockIdVec *exits = &function->blocks.items[i].successors;
        for (uint32_t j = 0; bits_has(body, i) && j < exits->count; j++) {
            facts->is_endless &= bits_has(body, exits->items[j].index) ||
                                 is_dead_end(cells, function_block(function, exits->items[j]));
        }
    }
}

void cells_find_loops(Cells *cells) {
    for (uint32_t i = 0; i < cells->routine->function->blocks.count; i++) {
        study_loop(cells, i);
    }
}
