// Facts that flow through a function: which cells are live and which may not be zero, and whether
// a step is still open to one more operation.
#include <string.h>

#include "base/bits.h"
#include "extract/promela/cells.h"

static uint64_t *copy_set(const Cells *cells, const uint64_t *set) {
    uint64_t *copy = bits_create(cells->plan->arena, cells->cells.count);
    bits_add_all(copy, set, cells->cells.count);
    return copy;
}

static uint32_t cell_at(const Cells *cells, Value address) {
    const Variable *variable = plan_place(cells->plan, cells->routine, address).variable;
    return variable && !variable->is_global ? cells->local_cells[variable - cells->routine->locals]
                                            : NO_CELL;
}

uint32_t cells_assigned(const Cells *cells, const Instruction *instruction) {
    if (is_result_needed(cells->routine, instruction)) {
        return cells->temp_cells[instruction->result.temp.index];
    }
    bool is_store = instruction->opcode == OP_STORE || instruction->opcode == OP_ZERO;
    return is_store ? cell_at(cells, instruction->operands[0]) : NO_CELL;
}

void cells_note_assignments(const Cells *cells, const Instruction *instruction, uint64_t *dirty) {
    bool may_set_handle = instruction->opcode == OP_CALL && instruction->operand_count > 1;
    uint32_t assigned[] = {cells_assigned(cells, instruction),
                           may_set_handle ? cell_at(cells, instruction->operands[1]) : NO_CELL};
    for (size_t i = 0; i < COUNT_OF(assigned) && cells_is_statement(cells, instruction); i++) {
        if (assigned[i] != NO_CELL) {
            bits_add(dirty, assigned[i]);
        }
    }
}

static void add_uses(const Cells *cells, const Instruction *user, uint64_t *live) {
    uint32_t loaded = user->opcode == OP_LOAD ? cell_at(cells, user->operands[0]) : NO_CELL;
    if (loaded != NO_CELL) {
        bits_add(live, loaded);
    }
    for (uint32_t i = 0; i < user->operand_count; i++) {
        Value operand = user->operands[i];
        if (operand.kind != VALUE_TEMP ||
            !plan_needs_operand(cells->plan, cells->routine, user, i)) {
            continue;
        }
        if (cells->is_folded[operand.temp.index]) {
            add_uses(cells, value_definition(cells->routine->function, operand), live);
        } else {
            bits_add(live, cells->temp_cells[operand.temp.index]);
        }
    }
}

static void step_back(const Cells *cells, const Instruction *instruction, uint64_t *live) {
    if (!cells_is_statement(cells, instruction)) {
        return;
    }
    uint32_t assigned = cells_assigned(cells, instruction);
    if (assigned != NO_CELL && !cells->cells.items[assigned].length) {
        bits_remove(live, assigned);
    }
    add_uses(cells, instruction, live);
}

uint64_t **cells_live_in_block(const Cells *cells, BlockId id) {
    const Block *block = function_block(cells->routine->function, id);
    uint32_t count = block->instructions.count;
    uint64_t **live = arena_array(cells->plan->arena, uint64_t *, count + 1);
    live[count] = cells->blocks[id.index].live_at_end;
    for (uint32_t i = count; i--;) {
        const Instruction *instruction = &block->instructions.items[i];
        live[i] =
            cells_is_statement(cells, instruction) ? copy_set(cells, live[i + 1]) : live[i + 1];
        step_back(cells, instruction, live[i]);
    }
    return live;
}

static void find_liveness(Cells *cells) {
    const Function *function = cells->routine->function;
    size_t size = bits_words(cells->cells.count) * sizeof(uint64_t);
    uint64_t *live = bits_create(cells->plan->arena, cells->cells.count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = function->blocks.count; i--;) {
            const Block *block = &function->blocks.items[i];
            memcpy(live, cells->blocks[i].live_at_end, size);
            for (uint32_t position = block->instructions.count; position--;) {
                step_back(cells, &block->instructions.items[position], live);
            }
            vec_each(from, &block->predecessors) {
                has_changed |= bits_add_all(cells->blocks[from->index].live_at_end, live,
                                            cells->cells.count) &&
                               from->index >= i;
            }
        }
    }
}

bool cells_clears_at(const Cells *cells, const Instruction *instruction) {
    return plan_pause(cells->plan, cells->routine, instruction) != PAUSE_NEVER ||
           plan_calls_promela(cells->plan, cells->routine, instruction);
}

bool cells_is_open_after(const Cells *cells, const Instruction *instruction, bool was_open) {
    const Plan *plan = cells->plan;
    const LibraryCall *library = plan_named_library_call(plan, cells->routine, instruction);
    CallKind kind = library ? library->kind : CALL_NOTHING;
    if (kind == CALL_LOCK || kind == CALL_READ_LOCK || kind == CALL_WAIT || kind == CALL_TAKE) {
        return plan_merges_steps(plan);
    }
    return was_open && kind < CALL_CREATE && !cells_clears_at(cells, instruction);
}

static void keep_only(const Cells *cells, uint64_t *set, const uint64_t *kept) {
    for (size_t i = 0; i < bits_words(cells->cells.count); i++) {
        set[i] &= kept[i];
    }
}

// Returns whether the start of an earlier block has changed.
static bool flow_through(Cells *cells, BlockId id, uint64_t *const *live) {
    const Block *block = function_block(cells->routine->function, id);
    const BlockFacts *facts = &cells->blocks[id.index];
    uint64_t *dirty = copy_set(cells, facts->dirty_at_start);
    bool is_open = facts->is_open_at_start;
    if (facts->may_spin) {
        keep_only(cells, dirty, live[0]);
    }
    vec_each(instruction, &block->instructions) {
        if (!cells_is_statement(cells, instruction)) {
            continue;
        }
        if (cells_clears_at(cells, instruction)) {
            keep_only(cells, dirty, live[instruction - block->instructions.items]);
        }
        cells_note_assignments(cells, instruction, dirty);
        is_open = cells_is_open_after(cells, instruction, is_open);
    }
    bool has_changed = false;
    vec_each(next, &block->successors) {
        BlockFacts *later = &cells->blocks[next->index];
        bool is_new = bits_add_all(later->dirty_at_start, dirty, cells->cells.count);
        has_changed |= (is_new || (later->is_open_at_start && !is_open)) && next->index <= id.index;
        later->is_open_at_start &= is_open;
    }
    return has_changed;
}

static void flow_forwards(Cells *cells) {
    const Function *function = cells->routine->function;
    uint64_t ***live = arena_array(cells->plan->arena, uint64_t **, function->blocks.count);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        live[i] = cells_live_in_block(cells, (BlockId){i});
        cells->blocks[i].is_open_at_start = i > 0;
    }
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (cells->local_cells[i] != NO_CELL) {
            bits_add(cells->blocks[0].dirty_at_start, cells->local_cells[i]);
        }
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < function->blocks.count; i++) {
            has_changed |= flow_through(cells, (BlockId){i}, live[i]);
        }
    }
}

void cells_find_flow(Cells *cells) {
    for (uint32_t i = 0; i < cells->routine->function->blocks.count; i++) {
        cells->blocks[i].live_at_end = bits_create(cells->plan->arena, cells->cells.count);
        cells->blocks[i].dirty_at_start = bits_create(cells->plan->arena, cells->cells.count);
    }
    if (!cells->is_in_c) {
        find_liveness(cells);
        flow_forwards(cells);
    }
}
