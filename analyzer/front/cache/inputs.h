// All that a unit's result depends on in the file system: the files that were read, and the places
// where a header would have been found if it had been there.
//
// Invariant: while the digest of the inputs stays the same, so does the preprocessor's output,
// apart from `__DATE__` and its kin.
#pragma once

#include "analyzer/front/cache/inventory.h"
#include "analyzer/front/text/preprocess.h"
#include "base/bytes.h"

typedef struct {
    StringVec folders; // The compiler's search path, with the folders that don't exist.
    StringVec names;   // Of the headers that were looked for there.
    StringVec files;   // Those read, those that `#line` names, and those looked for by path.
} Inputs;

// Reads the inputs off the preprocessor's output, and gives their digest. Fails if they can't all
// be known, or if one changed while heddle ran.
bool inputs_collect(Arena *arena, Inventory *inventory, const Unit *unit,
                    const Preprocessed *source, Inputs *inputs, uint64_t *digest);
uint64_t inputs_digest(Inventory *inventory, const Inputs *inputs);

void inputs_encode(const Inputs *inputs, Text *bytes);
// The strings point into the reader's input.
Inputs inputs_decode(Arena *arena, ByteReader *reader);
