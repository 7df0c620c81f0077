// What a binary's debug information says, through libdw. A binary that is missing or has none
// answers every question with nothing.
#pragma once

#include "core/finding.h"
#include "core/project/project.h"
#include "runtime/wire.h"

typedef struct Symbols Symbols;
typedef Vec(WireRange) RangeVec;

// Answers live as long as `arena`. Each binary is read once.
Symbols *symbols_create(Arena *arena);
void symbols_close(Symbols *symbols);

// The line at that offset and the functions around it, from the innermost inlined one out.
FrameVec symbols_frames(Symbols *symbols, const char *binary, uint64_t offset);
// Appends the code of that file and line.
void symbols_line_ranges(Symbols *symbols, const char *binary, const Location *line, Arena *arena,
                         RangeVec *ranges);
bool symbols_has_file(Symbols *symbols, const char *binary, const char *file);
// The variable at that offset, down to a part of `size` bytes: "shop.lock", "slots[3]". A size of
// 0 asks for the lock, condition variable or the like. NULL if there is none.
const char *symbols_data_name(Symbols *symbols, const char *binary, uint64_t offset, uint64_t size);
// The offset of the static variable, if it has at least `size` bytes; else 0.
uint64_t symbols_data_offset(Symbols *symbols, const char *binary, const char *name, uint64_t size);
// Appends the C files of the binary that exist, with the folders of their headers as flags.
void symbols_units(Symbols *symbols, const char *binary, UnitVec *units);
