// Which row of the library table stands in for each function: one that heddle.json gives, one that
// its thread-safety attributes imply, or heddle's own.
#pragma once

#include "analyzer/library.h"
#include "core/config.h"

// By function; NULL where the function's body, if any, speaks for it.
const LibraryFunction **primitives_resolve(Arena *arena, const Program *program,
                                           const Config *config);
