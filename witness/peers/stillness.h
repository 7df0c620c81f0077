// Whether all the threads of some process groups are asleep. On loopback, a send wakes its reader
// before it returns, so peers that are asleep have said all that they will.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

// Starts as `{arena}`.
typedef struct {
    Arena *arena;
    IndexVec groups;
    IndexVec threads;
    uint32_t last_id; // Those up to this have been looked at.
    bool is_blind;    // The kernel does not tell.
} Stillness;

// Call it before the groups are started.
void stillness_reset(Stillness *stillness);
bool stillness_holds(Stillness *stillness);
// Whether, at the last look, any thread of the group was left.
bool stillness_sees_group(const Stillness *stillness, uint32_t group);
// Whether any thread is left.
bool stillness_sees_life(Stillness *stillness);
