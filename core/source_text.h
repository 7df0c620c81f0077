// The lines of the user's files, read once, for showing them and measuring their columns.
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "core/overlay.h"

typedef struct {
    const char *start, *end; // Without the line ending, or a byte order mark.
    const char *file_end;
} SourceLine;

typedef struct {
    const char *text; // NULL if the file can't be read.
    size_t size;
    IndexVec line_starts;
} SourceFile;

// Starts as `(SourceText){.arena = arena}`.
typedef struct {
    Arena *arena;
    const Overlay *overlay; // May be NULL.
    Interner paths;
    Vec(SourceFile) files;
} SourceText;

// Fails if the file or the line does not exist.
bool source_line(SourceText *sources, const char *path, uint32_t number, SourceLine *line);
// The same for text that is at hand.
SourceFile source_file_of(Arena *arena, FileContents contents);
bool source_file_line(const SourceFile *file, uint32_t number, SourceLine *line);
// Turns a column in bytes into one in UTF-16 units. Both count from 1.
uint32_t source_utf16_column(const SourceLine *line, uint32_t column);
uint32_t source_byte_column(const SourceLine *line, uint32_t utf16_column);
// The columns of the line's first character and just past its last, leaving out white space.
void source_line_extent(const SourceLine *line, uint32_t *column, uint32_t *end_column);
