// Where the lines of one text are in a later one, so that results can follow edits.
#pragma once

#include "core/source_text.h"

typedef struct {
    uint32_t line; // From 1. For a line that was changed or removed, the nearest that there is.
    bool is_same;
} MappedLine;

// One for each line of `before`; the first is at index 0.
MappedLine *line_map(Arena *arena, const SourceFile *before, const SourceFile *after);
