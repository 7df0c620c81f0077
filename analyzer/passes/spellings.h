// Names for what a call's arguments point to, made from the text of those arguments.
//
// Invariant: a name is only for the user to read; nothing is decided by it.
#pragma once

#include <stdbool.h>

#include "base/arena.h"

// As a user would write it: "total" for "&total" or "(void *)&total", and "*p" for "p" unless
// `keeps_pointer` is set. NULL for NULL.
const char *spelling_of_pointee(Arena *arena, const char *argument, bool keeps_pointer);
// The subject of a variable that a function declares `static`: "count in next_id".
const char *spelling_of_static(Arena *arena, const char *variable, const char *function);
