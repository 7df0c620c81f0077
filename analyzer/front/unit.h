// One unit's way from its file to a module: preprocessor, lexer, token pass, parser and lowering.
#pragma once

#include "analyzer/front/module.h"
#include "core/project/project.h"

// The module lives as long as `arena`. What can't be read becomes a notice of the module.
void unit_load(Arena *arena, const char *compiler, const Unit *unit, Module *module);
