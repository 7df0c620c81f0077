// The user's formula in linear temporal logic, over the program's integer globals.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/error.h"

typedef struct {
    uint32_t global;
    uint64_t offset;
    const Type *type;
    const char *name;
    const char *promela; // What holds its value in the model.
} Atom;

typedef struct FormulaNode {
    const char *written;                    // An operator; NULL for a number or an atom.
    const struct FormulaNode *left, *right; // One with a single operand has only `right`.
    bool is_temporal, is_atom;
    int64_t number; // Or which atom.
} FormulaNode;

typedef struct {
    const FormulaNode *root;
    Vec(Atom) atoms;
    StringVec pieces; // The Promela before each use of an atom, and after the last.
    IndexVec uses;    // Of `atoms`.
    bool only_compares_with_numbers;
    bool is_invariant; // It is `[] condition`, and the pieces hold only the condition.
} Formula;

// `formula` starts zeroed.
bool formula_parse(Arena *arena, const Program *program, const char *text, Formula *formula,
                   Error *error);
// Once each atom has its `promela`.
const char *formula_text(Arena *arena, const Formula *formula);
