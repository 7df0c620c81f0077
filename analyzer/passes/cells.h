// Sorts accesses into the cells of memory that they touch, and into groups within each cell.
#pragma once

#include "analyzer/passes/accesses.h"

typedef struct CellSorter CellSorter;

// The cells go into `result`, and live in `arena`.
CellSorter *cells_begin(Arena *arena, Memory *memory, const Contexts *contexts, Accesses *result);
// `takes` says that the access takes the object from a container, or frees it.
void cells_add_touch(CellSorter *sorter, const Access *access, const Target *target, bool takes);
// For an access whose targets are not all known, and which so goes by its type.
void cells_add_vague(CellSorter *sorter, const Access *access);
void cells_finish(CellSorter *sorter);
