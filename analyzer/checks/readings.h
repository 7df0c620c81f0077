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
