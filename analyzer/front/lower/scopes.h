// What each name means at the current point of a unit. Names are the numbers that the lexer gave
// them.
#pragma once

#include "analyzer/front/syntax/parser.h"
#include "analyzer/ir/ir.h"

typedef enum {
    SPACE_ORDINARY,
    SPACE_TAG,
    SPACE_LABEL, // Only those declared with `__label__`.
    SPACE_COUNT,
} NameSpace;

typedef enum {
    MEANS_LOCAL,
    MEANS_VARIABLE_ARRAY, // Its local holds its address.
    MEANS_PARAMETER,      // Of a prototype.
    MEANS_GLOBAL,
    MEANS_FUNCTION,
    MEANS_CONSTANT,
    MEANS_VALUE, // A variable of a system macro that is never assigned to.
    MEANS_TYPE,
    MEANS_LABEL,
} MeaningKind;

typedef struct Meaning {
    MeaningKind kind;
    uint32_t index; // Of the local, global, function or label.
    const Type *type;
    int64_t constant;
    Record *record;         // Of a struct's or union's tag.
    Value value;            // Of MEANS_VALUE,
    const Node *stands_for; // and the expression that gave it.
    unsigned depth;
    struct Meaning *shadowed;
} Meaning;

typedef struct {
    Arena *arena;
    Meaning **meanings; // For each name and space.
    IndexVec declared;  // Indexes of `meanings`, in the scopes that are open.
    unsigned depth;     // 0 at file scope.
} Scopes;

Scopes scopes_create(Arena *arena, uint32_t name_count);
void scope_open(Scopes *scopes);
void scope_close(Scopes *scopes);
Meaning *scope_declare(Scopes *scopes, NameSpace space, uint32_t name, Meaning meaning);
// NULL if the name is not declared.
Meaning *scope_find(const Scopes *scopes, NameSpace space, uint32_t name);
