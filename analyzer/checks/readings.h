// The reads of memory that a value is computed from, through the results of small functions.
#pragma once

#include "analyzer/passes/paths.h"

typedef struct {
    Point load;
    const Event *via;    // The load, or the call that leads to it, in the context that was asked.
    const Symbol *place; // Its address, as that context sees it. May be NULL.
} Reading;

typedef Vec(Reading) ReadingVec;

void readings_find(Arena *arena, const Outlines *outlines, const Context *context, const Term *term,
                   ReadingVec *readings);
// A symbol of the callee's as its caller sees it, or NULL.
const Symbol *symbol_at_call(const Outlines *outlines, const Event *call, const Symbol *symbol);
// Whether only one way out of the branch at the end of `block` can lead to the event.
bool branch_controls(const Outline *outline, uint32_t block, const Event *event);
// Whether the block lies directly in the loop, which may be NULL, and has a way out of it.
bool branch_leaves_loop(const Outline *outline, uint32_t block, const Loop *loop);
