// An error for the user: it names the input, the cause and the way out.
#pragma once

#include <stdbool.h>

typedef struct {
    char message[4096];
} Error;

// The arguments may include the error's own message, to add context to it.
void error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// For `return fail(error, ...)` in a function that returns whether it succeeded.
#define fail(error, ...) (error_set((error), __VA_ARGS__), false)
