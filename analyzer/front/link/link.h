// Joins the modules of all units into one program, much as a linker would.
//
// A name with external linkage goes to the unit's own strong definition if it has one, and else to
// the first of the best that any unit has: strong, tentative, weak, inline only, or just declared.
#pragma once

#include "analyzer/front/module.h"

// Takes the modules apart. Keeps only what the user's code defines, and what that refers to.
void link_modules(Arena *arena, Module *modules, uint32_t count, Program *program);
