// Running a program under gdb, up to its fault.
#pragma once

#include "base/process.h"

// Changes the spec so that gdb runs its program, and then waits for the user's commands. It shows
// the frame of `function`, which may be NULL.
bool debugger_wrap(Arena *arena, const char *function, ProcessSpec *spec, Error *error);
