// Makes one Record of each struct or union that several units declare alike.
#pragma once

#include "analyzer/front/module.h"

// Fills `program->records`, and points the modules' types and fields at those.
void link_records(Arena *arena, Module *modules, uint32_t count, Program *program);
