// Brings what a front end has built into the shape that ir.h promises.
#pragma once

#include "analyzer/ir/ir.h"

// Gives `function` the locals, temporaries and blocks of `draft`, copied into `keep`: without the
// blocks that can't be reached, with straight runs of blocks joined, in reverse postorder, and
// numbered. The draft needs no predecessors, and is spoiled.
void function_normalize(Arena *keep, Arena *scratch, Function *draft, Function *function);

// Sets every `is_address_taken`.
void program_mark_taken_addresses(Program *program);
