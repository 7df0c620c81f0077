#include "extract/promela/cells.h"

#include "base/text.h"

enum {
    DEEPEST_FOLD = 6
};

// What the uses of a temporary ask of an expression that would stand for it.
typedef struct {
    uint32_t count;
    uint32_t last; // The index of the last instruction at which it is evaluated.
    uint32_t depth;
    bool leaves_block;
    bool wants_native;
    bool wants_cheap; // It may be evaluated twice, or after a pause, so it may read nothing shared.
    bool wants_cell;
    bool outlives_call;
} Demand;

typedef struct {
    Cells *cells;
    Demand *demands;
    uint32_t shared_cells[2][256]; // For narrow and for wide values.
    uint32_t shared_counts[2];
} Assigner;

static bool is_pure(const Instruction *instruction) {
    return instruction->opcode >= OP_FIELD && instruction->opcode <= OP_BINARY &&
           instruction->opcode != OP_ALLOCATE && !may_divide_badly(instruction);
}

static const Variable *local_of(const Cells *cells, Value address) {
    const Variable *variable = plan_place(cells->plan, cells->routine, address).variable;
    return variable && !variable->is_global ? variable : NULL;
}

static bool may_change(const Cells *cells, const Instruction *instruction, const Variable *local) {
    if (!cells->routine->is_kept[instruction->index] || is_pure(instruction)) {
        return false;
    }
    if (!local) {
        bool is_plain_access = opcode_is_access(instruction->opcode) &&
                               plan_pause(cells->plan, cells->routine, instruction) == PAUSE_NEVER;
        return !is_plain_access ||
               (instruction->opcode != OP_LOAD && !local_of(cells, instruction->operands[0]));
    }
    for (uint32_t i = 0; instruction->opcode != OP_LOAD && i < instruction->operand_count; i++) {
        if (local_of(cells, instruction->operands[i]) == local) {
            return true;
        }
    }
    return false;
}

static bool can_fold(const Cells *cells, const Instruction *definition, const Demand *demand) {
    const Plan *plan = cells->plan;
    if (demand->leaves_block || demand->wants_cell || demand->depth >= DEEPEST_FOLD ||
        plan_unmodelled(plan, definition) ||
        (demand->wants_native && !plan_is_native(plan, cells->routine, definition))) {
        return false;
    }
    if (definition->opcode != OP_LOAD) {
        return is_pure(definition) && (demand->count == 1 || definition->opcode == OP_FIELD);
    }
    const Variable *local = local_of(cells, definition->operands[0]);
    if (!local && (demand->count > 1 || demand->wants_cheap ||
                   plan_pause(plan, cells->routine, definition) != PAUSE_NEVER)) {
        return false;
    }
    for (uint32_t later = 1; definition->index + later < demand->last; later++) {
        if (may_change(cells, definition + later, local)) {
            return false;
        }
    }
    return true;
}

static void ask_of_call(const Cells *cells, const Instruction *call, uint32_t operand,
                        Demand *asked) {
    const Plan *plan = cells->plan;
    IndexVec targets = plan_call_targets(plan, call);
    vec_each(index, &targets) {
        const LibraryCall *library = plan_library_call(plan, cells->routine, call, *index);
        const Routine *callee = &plan->routines[*index];
        if (library) {
            asked->wants_native |=
                operand && library_call_role(library, operand - 1) == ROLE_NUMBER;
            asked->outlives_call |= library->kind == CALL_ONCE;
        } else if (!callee->runs_in_c && !cells->is_in_c) {
            asked->wants_cell |= callee == cells->routine; // Its parameters are these very cells.
        }
    }
    asked->wants_cheap = true;
}

static Demand ask_of_operand(const Cells *cells, const Instruction *user, uint32_t operand,
                             const Demand *own) {
    const Plan *plan = cells->plan;
    Demand asked = {.last = user->index};
    if (own) {
        asked = *own;
        asked.depth++;
        asked.wants_cheap |= own->count > 1;
    }
    bool is_native = !cells->is_in_c && plan_is_native(plan, cells->routine, user);
    if (user->opcode == OP_CALL) {
        ask_of_call(cells, user, operand, &asked);
    } else if (user->opcode == OP_BRANCH || user->opcode == OP_SWITCH) {
        asked.wants_native = !cells->is_in_c;
    } else if (opcode_is_access(user->opcode)) {
        asked.wants_native |= is_native && (operand == 0 || user->order != ORDER_PLAIN);
    } else if (user->opcode == OP_ELEMENT || may_divide_badly(user)) {
        asked.wants_native |= is_native;
    }
    asked.wants_cheap |= plan_pause(plan, cells->routine, user) != PAUSE_NEVER;
    return asked;
}

static void add_demand(Assigner *assigner, TempId temp, BlockId block, const Demand *asked) {
    Demand *demand = &assigner->demands[temp.index];
    demand->count++;
    demand->last = asked->last > demand->last ? asked->last : demand->last;
    demand->depth = asked->depth > demand->depth ? asked->depth : demand->depth;
    demand->leaves_block |=
        assigner->cells->routine->function->temps.items[temp.index].block.index != block.index;
    demand->wants_native |= asked->wants_native;
    demand->wants_cheap |= asked->wants_cheap;
    demand->wants_cell |= asked->wants_cell;
    demand->outlives_call |= asked->outlives_call;
}

// Backwards, so that each temporary has heard from all its uses.
static void fold_block(Assigner *assigner, BlockId id) {
    Cells *cells = assigner->cells;
    const Routine *routine = cells->routine;
    const Block *block = function_block(routine->function, id);
    for (uint32_t position = block->instructions.count; position--;) {
        const Instruction *instruction = &block->instructions.items[position];
        if (!routine->is_kept[instruction->index]) {
            continue;
        }
        const Demand *own = NULL;
        if (is_result_needed(routine, instruction)) {
            uint32_t temp = instruction->result.temp.index;
            cells->is_folded[temp] = can_fold(cells, instruction, &assigner->demands[temp]);
            own = cells->is_folded[temp] ? &assigner->demands[temp] : NULL;
        }
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (instruction->operands[i].kind == VALUE_TEMP &&
                plan_needs_operand(cells->plan, routine, instruction, i)) {
                Demand asked = ask_of_operand(cells, instruction, i, own);
                add_demand(assigner, instruction->operands[i].temp, id, &asked);
            }
        }
    }
}

static uint32_t add_cell(Cells *cells, Cell cell) {
    vec_push(cells->plan->arena, &cells->cells, cell);
    return cells->cells.count - 1;
}

static bool is_brief(const Cells *cells, const Instruction *definition, const Demand *demand) {
    if (demand->leaves_block || demand->outlives_call || cells->is_in_c) {
        return false;
    }
    for (uint32_t later = 1; definition->index + later < demand->last; later++) {
        if (plan_calls_promela(cells->plan, cells->routine, definition + later)) {
            return false;
        }
    }
    return true;
}

static void assign_block(Assigner *assigner, const Block *block) {
    Cells *cells = assigner->cells;
    Arena *arena = cells->plan->arena;
    const Routine *routine = cells->routine;
    uint32_t free_from[2][COUNT_OF(assigner->shared_cells[0])] = {{0}};
    vec_each(definition, &block->instructions) {
        uint32_t temp = definition->result.temp.index;
        if (!is_result_needed(routine, definition) || cells->is_folded[temp]) {
            continue;
        }
        const Demand *demand = &assigner->demands[temp];
        bool is_wide = routine->is_temp_wide[temp];
        uint32_t slot = 0;
        while (slot < COUNT_OF(free_from[0]) && free_from[is_wide][slot] > definition->index) {
            slot++;
        }
        if (slot == COUNT_OF(free_from[0]) || !is_brief(cells, definition, demand)) {
            const char *name = arena_printf(arena, "%s_t%u", routine->name, temp);
            cells->temp_cells[temp] = add_cell(cells, (Cell){name, .is_wide = is_wide});
            continue;
        }
        if (slot == assigner->shared_counts[is_wide]) {
            const char *name = arena_printf(arena, "_%c%u", is_wide ? 'w' : 'n', slot);
            assigner->shared_cells[is_wide][assigner->shared_counts[is_wide]++] =
                add_cell(cells, (Cell){name, .is_wide = is_wide});
        }
        free_from[is_wide][slot] = demand->last + 1;
        cells->temp_cells[temp] = assigner->shared_cells[is_wide][slot];
    }
}

static void assign_locals(Cells *cells) {
    const Function *function = cells->routine->function;
    for (uint32_t i = 0; i < function->locals.count; i++) {
        const Variable *local = &cells->routine->locals[i];
        Home home = variable_home(local);
        cells->local_cells[i] = NO_CELL;
        if (local->is_needed && (home != HOME_MEMORY || i < function->parameter_count)) {
            cells->local_cells[i] =
                add_cell(cells, (Cell){local->name, local->element,
                                       home == HOME_MEMORY ? 0 : local->length, local->is_wide});
        }
    }
}

Cells *cells_assign(Plan *plan, const Routine *routine, bool is_in_c) {
    Arena *arena = plan->arena;
    const Function *function = routine->function;
    Cells *cells = arena_new(arena, Cells);
    *cells = (Cells){plan,
                     routine,
                     is_in_c,
                     .local_cells = arena_array(arena, uint32_t, function->locals.count),
                     .temp_cells = arena_array(arena, uint32_t, function->temps.count),
                     .is_folded = arena_array(arena, bool, function->temps.count),
                     .blocks = arena_array(arena, BlockFacts, function->blocks.count)};
    Assigner assigner = {cells, arena_array(arena, Demand, function->temps.count)};
    assign_locals(cells);
    for (uint32_t i = function->blocks.count; i--;) {
        fold_block(&assigner, (BlockId){i});
    }
    vec_each(block, &function->blocks) {
        assign_block(&assigner, block);
    }
    cells_find_loops(cells);
    cells_find_flow(cells);
    return cells;
}

bool cells_is_statement(const Cells *cells, const Instruction *instruction) {
    return cells->routine->is_kept[instruction->index] &&
           !(is_result_needed(cells->routine, instruction) &&
             cells->is_folded[instruction->result.temp.index]);
}
