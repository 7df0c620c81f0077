// Turning a compiler's command line into one that builds with heddle's runtime.
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *compiler;
    bool is_clang;
    const char *runtime; // The folder that holds the library.
    StringVec wrapped;   // The functions whose calls go to the runtime.
} Toolchain;

// Finds the compiler, and the runtime relative to heddle's own executable.
bool toolchain_find(Arena *arena, const char *compiler, Toolchain *toolchain, Error *error);
const char *toolchain_library(Arena *arena, const Toolchain *toolchain);
// The whole command for the compiler's `arguments`, which may compile, link, both or neither.
bool toolchain_command(Arena *arena, const Toolchain *toolchain, const StringVec *arguments,
                       StringVec *command, Error *error);
