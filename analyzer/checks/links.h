// The links of a structure that undo each other, such as `next` and `previous`.
//
// Invariant: two fields are opposite only if one function stores both `a->first = b` and
// `b->second = a`.
#pragma once

#include "analyzer/passes/lock_order.h"

typedef struct {
    Arena *arena;
    const Contexts *contexts;
    bool is_known;  // The program is searched on first demand.
    Memo opposites; // A record, and the offsets of two of its fields.
} Links;

// Whether each nesting follows one link from its outer lock to its inner, and these are opposite.
bool links_are_opposite(Links *links, const Nesting *left, const Nesting *right);
