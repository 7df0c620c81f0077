// `heddle cc`: the user's compiler, made to build with heddle's runtime.
#pragma once

#include "base/error.h"
#include "base/vec.h"

// Replaces this process with the compiler, so it returns only on failure. `compiler` may be NULL.
void job_cc(Arena *arena, const char *compiler, bool is_cxx, const StringVec *arguments,
            Error *error);
