// What one command costs, with all the processes that it starts.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

typedef struct {
    double wall, processor; // In seconds.
    double megabytes;       // The peak of the largest process.
    int status;             // -1 if it did not exit by itself.
} Cost;

// Runs in `directory`, with no input or output.
Cost measure(Arena *arena, const StringVec *command, const char *directory);
// The same, with its standard output in a file.
Cost measure_into(Arena *arena, const StringVec *command, const char *directory,
                  const char *output);
// The fastest of a few runs.
Cost measure_best(Arena *arena, const StringVec *command, const char *directory);
