// Several programs as one, in which each keeps its own functions and globals.
#pragma once

#include "analyzer/ir/ir.h"

// Moves `added` to the end of `whole`, renumbering it. Nothing is linked, so names may repeat.
void program_append(Arena *arena, Program *whole, Program *added);
