// Where control enters the program from outside.
//
// Invariant: a program with a `main` is entered only there and at its constructors. Any other is a
// library, and is entered at each exported function that it does not call itself or that it
// marks as visible.
#pragma once

#include "analyzer/passes/outline.h"

typedef enum {
    ENTRY_MAIN, // Each starts a program of its own.
    ENTRY_CONSTRUCTOR,
    ENTRY_EXPORTED,
    ENTRY_UNCALLED, // No thread comes here, but annotations hold in it too.
} EntryKind;

typedef struct {
    EntryKind kind;
    const Outline *outline;
} Entry;

typedef Vec(Entry) EntryVec;

EntryVec entries_find(Arena *arena, const Outlines *outlines);
// The functions that are not reached, and that both lock and unlock. In a program of one file, only
// those whose address is taken.
EntryVec entries_find_unreached(Arena *arena, const Outlines *outlines, const bool *is_reached);
