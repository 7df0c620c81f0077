// Giving up on one top-level declaration. All that it allocated is in arenas, so a jump out of the
// recursion leaks nothing.
#pragma once

#include <setjmp.h>
#include <stdint.h>

typedef struct {
    jmp_buf escape;
    uint32_t token; // Where the fault is.
    char reason[256];
} Failure;

// Records the fault and jumps to `escape`.
_Noreturn void give_up(Failure *failure, uint32_t token, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
