// Points-to analysis: field-sensitive and flow-insensitive, over the functions that can be reached.
// A wrapper has an instance for each call of it; any other function has one.
//
// Invariant: a value that is not open points only to what it lists, unless it came through an
// integer narrower than a pointer, through variable arguments, or through a copy of untyped bytes.
#pragma once

#include "analyzer/passes/entries.h"
#include "analyzer/passes/inclusion.h"
#include "analyzer/passes/wrappers.h"

struct Instance {
    uint32_t index;
    const Outline *outline;
    const Instance *caller; // Of a copy; else NULL.
    const Event *call;      // In that caller.
    const Type *wanted;     // What the caller takes the result to point to, or NULL.
    Node **nodes;           // By term; NULL where no pointer can be.
    Node *result;
};

typedef struct {
    Memory *memory;
    Inclusion *solver;
    Vec(Instance *) instances;
    Instance **shared; // By function; NULL if it is never reached, or only as copies.
    Memo copies;
    Vec(const Event *) unresolved_calls; // Through a pointer that has no known target.
} PointsTo;

PointsTo *points_to_compute(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                            const EntryVec *entries);
const Pointers *points_to_value(const PointsTo *points_to, const Instance *instance,
                                const Term *term);
// The instance of `callee` that a call or a spawn enters, or NULL if it never does.
const Instance *points_to_callee(const PointsTo *points_to, const Instance *caller,
                                 const Event *call, const Outline *callee);
// Prints what each object holds.
void points_to_dump(const PointsTo *points_to, FILE *out);
