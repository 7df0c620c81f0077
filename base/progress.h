// One line of progress on standard error, shown on a terminal or on request.
//
// A NULL Progress is valid and shows nothing. Any thread may update the line.
#pragma once

#include "base/arena.h"

typedef struct Progress Progress;

// Returns NULL unless standard error is a terminal that can redraw a line.
Progress *progress_create(Arena *arena);
// Prints "heddle: progress: ..." lines wherever standard error goes, at most a few each second.
Progress *progress_create_lines(Arena *arena);
void progress_update(Progress *progress, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Erases the line; call it before anything else is printed.
void progress_clear(Progress *progress);
