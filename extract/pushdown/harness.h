// A C program that calls one function: with any arguments, to be checked, or with those that were
// found, as a test.
#pragma once

#include "extract/pushdown/domain.h"

typedef struct {
    const Function *function;
    const char *source; // As an #include is to name its file.
    unsigned length;    // Of an array or a string, at most.
    bool has_no_nulls;  // Among the parameters themselves.
    bool is_fenced;     // Each block ends at a page that can't be touched, and so can't be freed.
} Harness;

// Adds to `assumptions` what it leaves out.
const char *harness_for_any(Arena *arena, const Harness *harness, StringVec *assumptions);
// `inputs` are those that a run of the other has drawn. `*call` receives a short form, "f(n = 3)".
const char *harness_for(Arena *arena, const Harness *harness, const NumberVec *inputs,
                        const char **call);
