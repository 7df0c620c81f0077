// One unit's way from its file to a module: preprocessor, lexer, token pass, parser and lowering.
#pragma once

#include "analyzer/front/cache/cache.h"
#include "analyzer/front/module.h"
#include "core/project/project.h"

// The module lives as long as `arena`. What can't be read becomes a notice of the module.
// `cache` may be NULL. Returns whether the module came from it.
bool unit_load(Arena *arena, const char *compiler, Cache *cache, const Unit *unit, Module *module);
