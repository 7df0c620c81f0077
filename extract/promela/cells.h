// The variables of one function in the model, and when each must be cleared.
//
// A temporary is folded into the expression that uses it where that keeps the meaning. The others
// get cells, as the locals do. Cells that no call outlives are shared by all functions.
#pragma once

#include "extract/promela/plan.h"

#define NO_CELL UINT32_MAX

typedef struct {
    const char *name;
    const Type *type; // What decides its Promela type, or NULL for an `int`.
    uint32_t length;  // Of an array; else 0.
    bool is_wide;
} Cell;

typedef struct {
    uint64_t *live_at_end;
    uint64_t *dirty_at_start; // The cells that may not be zero.
    bool is_open_at_start;    // The step has done nothing yet but acquire.
    bool is_loop_head;
    bool may_spin; // The loop that it heads can go round without ending a step.
    bool is_endless;
    const uint64_t *dense_body; // Of a loop that computes, and holds nothing that ends a d_step.
} BlockFacts;

typedef struct {
    Plan *plan;
    const Routine *routine;
    bool is_in_c;
    Vec(Cell) cells;
    uint32_t *local_cells; // Of each local that is in no memory, and of each parameter.
    uint32_t *temp_cells;
    bool *is_folded;
    BlockFacts *blocks;
} Cells;

// cells.c
Cells *cells_assign(Plan *plan, const Routine *routine, bool is_in_c);
// Whether the instruction is written as a statement, and not as part of another's.
bool cells_is_statement(const Cells *cells, const Instruction *instruction);

// loops.c
void cells_find_loops(Cells *cells);

// flow.c
void cells_find_flow(Cells *cells);
// For each instruction of the block, the cells that are live before it; and then those at its end.
uint64_t **cells_live_in_block(const Cells *cells, BlockId id);
// The cell that the instruction assigns, or NO_CELL.
uint32_t cells_assigned(const Cells *cells, const Instruction *instruction);
// Adds the cells that the instruction may assign.
void cells_note_assignments(const Cells *cells, const Instruction *instruction, uint64_t *dirty);
// Whether the dead cells are cleared at the instruction.
bool cells_clears_at(const Cells *cells, const Instruction *instruction);
bool cells_is_open_after(const Cells *cells, const Instruction *instruction, bool was_open);
