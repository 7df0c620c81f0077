// Which schedules a suite has.
#pragma once

#include "base/error.h"
#include "base/vec.h"

// The files among `operands`, and the .json files in and below the folders, sorted and each once.
// `out_dir` is not entered from above. Fails on an operand that gives no file.
bool suite_list(Arena *arena, const StringVec *operands, const char *out_dir, StringVec *paths,
                Error *error);
