// The small run of each command that faults are injected into.
#pragma once

#include <stddef.h>

#include "base/arena.h"

typedef enum {
    OUTPUT_SARIF,
    OUTPUT_TRACE,
    OUTPUT_MODEL,
    OUTPUT_SOURCE,
    OUTPUT_NONE,
} OutputKind;

typedef struct {
    const char *name, *words;
    int status;         // Of a run without a fault.
    const char *result; // What such a run prints.
    OutputKind output;
} Subject;

extern const Subject subjects[];
extern const size_t subject_count;

// The file that the user has from before, and that the run replaces.
const char *subject_output(const Subject *subject);
