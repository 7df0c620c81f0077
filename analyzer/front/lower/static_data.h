// The initial values of a static object, gathered in the order in which its initialiser gives them.
#pragma once

#include "analyzer/front/lower/types.h"
#include "analyzer/ir/ir.h"

// A zeroed one is empty.
typedef struct {
    Vec(struct StaticEntry) entries;
    bool is_disordered;
} StaticData;

// It overrides what was added for the same bits before. With neither a value nor bytes, it only
// clears them.
void static_data_add(Arena *scratch, StaticData *data, InitialValue value);
// Sets the global's `initial`, in `keep`.
void static_data_finish(Arena *keep, StaticData *data, Global *global);

// The number or plain address that a constant global holds there. Fails if that is not known.
bool static_data_read(const Global *global, uint64_t offset, const Type *type, Value *value);
