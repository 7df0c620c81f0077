// Lists what the source says at each access and at each call on a lock.
//
// Invariant: this needs no other pass. An access has the subject that a finding on it would have,
// wherever that can be told without following pointers.
#pragma once

#include "analyzer/ir/ir.h"
#include "core/access_index.h"

// Appends to the index and sorts it. The program must live as long as `arena`.
void source_uses_list(Arena *arena, const Program *program, AccessIndex *index);
