// What the static analysis tells a model: the accesses that it can't call safe.
#pragma once

#include "core/config.h"
#include "extract/promela/model.h"

LocationVec suspects_of_races(Arena *arena, const Program *program, const Config *config);
