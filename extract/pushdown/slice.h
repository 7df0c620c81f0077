// Slicing: an assignment stays only if a guard, a fault or the formula may come to depend on it.
#pragma once

#include "extract/pushdown/system.h"

// Lists each point's moves.
void system_link(System *system);
// Before memory is resolved, this only drops dead values of frames. Afterwards it also finds what
// is live at each point, and turns a move that needs something unknown into a limit.
void slice_system(System *system, bool is_resolved);
// Whether a frame's variable is of use from the point on, which may be NOWHERE.
bool system_is_live(const System *system, uint32_t point, uint32_t variable);
// Appends the variables of the expression that do not yet have the `stamp`; `stamps` is by id.
void expr_list_variables(Arena *arena, const Expr *expr, uint32_t *stamps, uint32_t stamp,
                         IndexVec *variables);
