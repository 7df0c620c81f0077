// Values as text, in Promela and in C. In C, every value is a Word; see runtime/model/model.h.
#pragma once

#include "extract/promela/cells.h"

// Where an expression is written.
typedef struct {
    const Cells *cells;
    const char *owner; // What comes before a cell's name in C: "Pthread_main->".
} Scope;

// A variable that can be assigned in both languages.
typedef struct {
    const char *promela, *c;
    bool is_wide;
} Destination;

// promela_text.c
const char *promela_type(const Cell *cell);
const char *promela_integer(Arena *arena, int64_t value);
// Whether Promela can compute the value, with all that is folded into it.
bool promela_can_compute(const Scope *scope, Value value);
// A wide value must be in a cell, and gives its low half.
const char *promela_value(const Scope *scope, Value value);
const char *promela_condition(const Scope *scope, Value value);
bool promela_can_evaluate(const Scope *scope, const Instruction *instruction);
const char *promela_expression(const Scope *scope, const Instruction *instruction);
const char *promela_place(const Scope *scope, Place place);
// `left` combined with `right`, both of the type.
const char *promela_operation(Arena *arena, Operator operation, const Type *type, const char *left,
                              const char *right);

// c_text.c
const char *c_constant(const Plan *plan, Value value);
const char *c_value(const Scope *scope, Value value);
const char *c_condition(const Scope *scope, Value value);
// Of an instruction that is no call; one that has no result gives a statement.
const char *c_expression(const Scope *scope, const Instruction *instruction);
const char *c_store(Arena *arena, const Type *type, const char *address, const char *value,
                    int site);
const char *c_local_address(const Scope *scope, uint32_t local);
// `count` values, as a pointer and a count. Those that are not needed are 0.
const char *c_argument_list(const Scope *scope, const Instruction *call, uint32_t first);
// The call of a function that runs in C, or of a library function that does.
const char *c_call(const Scope *scope, const Instruction *call, uint32_t target);
Destination cell_destination(const Scope *scope, const Cell *cell);
Destination place_destination(const Scope *scope, Place place);

static inline Arena *scope_arena(const Scope *scope) {
    return scope->cells->plan->arena;
}

static inline const Instruction *folded_definition(const Scope *scope, Value value) {
    return value.kind == VALUE_TEMP && scope->cells->is_folded[value.temp.index]
               ? value_definition(scope->cells->routine->function, value)
               : NULL;
}

static inline const Cell *temp_cell(const Scope *scope, Value value) {
    return &scope->cells->cells.items[scope->cells->temp_cells[value.temp.index]];
}

static inline Place scope_place(const Scope *scope, Value address) {
    return plan_place(scope->cells->plan, scope->cells->routine, address);
}
