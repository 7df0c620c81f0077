// Naming an address inside a static variable, from one unit's debug information.
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"

// As symbols_data_name.
const char *data_name_in(Arena *arena, Dwarf_Die *scope, uint64_t address, uint64_t size);
