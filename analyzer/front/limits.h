// The limits of size and nesting. Each is far above real code, and is refused as soon as it is met.
#pragma once

#include <stdint.h>

enum {
    MOST_TOKENS = 20000000,        // In a preprocessed unit.
    MOST_NESTING = 10000,          // Of brackets, statements and declarators.
    MOST_TREE_DEPTH = 50000,       // Chains such as `a + b + ...` count here.
    MOST_TYPE_DEPTH = 1000,        // Of pointers, arrays, functions, members and typedefs.
    MOST_INITIAL_VALUES = 4000000, // In one initialiser.
    MOST_ALIGNMENT = 1 << 28,      // In bytes.
    MOST_CLEANUP_CALLS = 200000,   // In one function.
    MOST_LANES = 256,              // Of a vector that is computed with.
    MOST_MISSING_HEADERS = 64,     // In a unit.
    MOST_PROBLEMS = 50,            // Reported one by one for a unit; the rest are counted.
};

// In bytes. An offset in bits then fits 64 bits.
#define MOST_OBJECT_SIZE ((uint64_t)1 << 60)
