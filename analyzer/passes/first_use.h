// Set-up on first use: the code under `if (!ready) { ...; ready = 1; }`, where `ready` is a global,
// or under `if (i == 0)` in a loop that counts from 0.
//
// Invariant: this recognises an idiom, so it may only lower the confidence of a finding.
#pragma once

#include "analyzer/passes/terms.h"

// By block: whether it runs only on first use.
const bool *first_use_blocks(Arena *arena, const Outline *outline);
