// Naming an address inside a static variable, from one unit's debug information.
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"

// The address of the static variable of that name, if `size` bytes fit in it; else 0.
uint64_t data_address_in(Dwarf_Die *scope, const char *name, uint64_t size);
// As symbols_data_name.
const char *data_name_in(Arena *arena, Dwarf_Die *scope, uint64_t address, uint64_t size);
