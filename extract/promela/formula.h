// The user's formula in linear temporal logic, over the program's integer globals.
#pragma once

#include "extract/promela/plan.h"

typedef struct {
    uint32_t global;
    uint64_t offset;
    const Type *type;
    const char *name;
    const char *promela; // What holds its value in the model.
} Atom;

typedef struct {
    Vec(Atom) atoms;
    StringVec pieces; // The Promela before each use of an atom, and after the last.
    IndexVec uses;    // Of `atoms`.
    bool only_compares_with_numbers;
    bool is_invariant; // It is `[] condition`, and the pieces hold only the condition.
} Formula;

// Marks the globals that it names as needed and observed.
bool formula_parse(Plan *plan, const char *text, Formula *formula, Error *error);
// Once each atom has its `promela`.
const char *formula_text(Arena *arena, const Formula *formula);
