// A range in one of the user's files.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

// Lines and columns count from 1, and columns count bytes of the file as saved, after any byte
// order mark. The end is just past the range. What is not known is 0, or NULL.
typedef struct {
    const char *file; // Resolved, as by path_resolve.
    uint32_t line, column;
    uint32_t end_line, end_column;
} Location;

typedef Vec(Location) LocationVec;

// Orders by file, line and column.
int location_compare(const Location *left, const Location *right);
bool location_same_line(const Location *left, const Location *right);
// A hash of the file and the line.
uint64_t location_line_key(const Location *location);
// "logger.c:975", for use inside a sentence.
const char *location_brief(Arena *arena, const Location *location);
