// Making one program's objects into a part of an executable that has a modelled network.
#pragma once

#include "base/error.h"
#include "base/vec.h"

// Links them into one object, in which only `main` can be seen from outside, and the calls on the
// network go to the runtime. Process 0 is the main program.
bool centralize_process(Arena *arena, const StringVec *objects, unsigned process,
                        const char *output, Error *error);
