// What an executable takes from shared libraries, which tells what it can do beyond its memory.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

typedef struct {
    bool has_runtime; // It was linked by `heddle cc`.
    StringVec libraries, symbols;
} Imports;

// A file that is no executable has none.
Imports imports_read(Arena *arena, const char *path);
// Whether all that it calls changes nothing in the process that a snapshot can't put back.
bool imports_are_self_contained(const Imports *imports);
bool imports_may_write_files(const Imports *imports);
// Whether it has sockets, and no descriptors that the modelled network lacks.
bool imports_suit_modelled_network(const Imports *imports);
