// Follows the values of a function's scalar variables whose address is never taken, which puts
// them in static single assignment form.
//
// Invariant: blocks are entered in rising order, so a block's dominators are complete before it.
#pragma once

#include "analyzer/passes/terms.h"

typedef struct Variables Variables;

// Lives in the maker's scratch arena.
Variables *variables_create(TermMaker *maker);
bool variables_follow(const Variables *variables, Value address);
// Makes the phis of the maker's current block.
void variables_enter_block(Variables *variables);
Term *variables_read(Variables *variables, uint32_t local);
void variables_write(Variables *variables, uint32_t local, Term *value);
// Gives each phi its inputs, and finds those that count the turns of a loop.
void variables_finish(Variables *variables);
