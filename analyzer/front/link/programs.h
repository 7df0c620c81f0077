// Which units make up which program. A compile database lists no link commands, so this does what
// a linker does with an archive: it starts at each `main`, and takes the units that define what is
// still undefined.
//
// Invariant: no program has two `main`s, and every unit is in some program. The units that no
// `main` needs make up a library, which comes last.
#pragma once

#include "analyzer/front/module.h"
#include "core/project/project.h"

typedef struct {
    IndexVec units; // Rising.
    bool is_library;
    uint32_t main_unit; // Of a library: the first unit that is its own.
} ProgramPlan;

typedef Vec(ProgramPlan) ProgramPlanVec;

ProgramPlanVec programs_plan(Arena *arena, const UnitVec *units, const Module *modules);
