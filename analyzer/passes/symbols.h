// Symbolic access paths, such as `*(parameter 0 + 8) + 16`: how a lock and the data that it guards
// are seen to belong to the same object, whichever object that is.
//
// Invariant: equal symbols are identical. Two reads of one path have one symbol, which is a guess
// that nothing changed the path in between. NULL is the symbol of which nothing is known.
#pragma once

#include <stdbool.h>

#include "base/memo.h"

typedef enum {
    SYMBOL_CONSTANT,
    SYMBOL_STATIC,    // An address that is the same in every function.
    SYMBOL_PARAMETER, // Of the function in which the symbol is used.
    SYMBOL_LOCAL,     // Any other value of one function.
    SYMBOL_OFFSET,    // `left` + `number`. It stands outside any SYMBOL_ELEMENT.
    SYMBOL_ELEMENT,   // `left` + `right` * `number`.
    SYMBOL_LOAD,      // What is stored at `left`.
    SYMBOL_OPERATION, // The Operator `number`, of `left` and `right`.
} SymbolKind;

typedef struct Symbol Symbol;

struct Symbol {
    SymbolKind kind;
    uint16_t size;  // The number of its nodes.
    bool is_static; // Has no parameter and no local in it.
    int64_t number; // Tells leaves apart.
    const Symbol *left, *right;
};

typedef struct {
    Arena *arena;
    Memo known;
    Memo at_calls; // For symbol_at_call.
    int64_t local_count;
} Symbols;

// Gives NULL if an operand that the kind needs is NULL, or the symbol would be too large.
const Symbol *symbol_make(Symbols *symbols, SymbolKind kind, int64_t number, const Symbol *left,
                          const Symbol *right);
const Symbol *symbol_new_local(Symbols *symbols);

// Without its constant offset.
static inline const Symbol *symbol_base(const Symbol *symbol) {
    return symbol && symbol->kind == SYMBOL_OFFSET ? symbol->left : symbol;
}

static inline int64_t symbol_offset(const Symbol *symbol) {
    return symbol && symbol->kind == SYMBOL_OFFSET ? symbol->number : 0;
}

bool symbol_mentions(const Symbol *symbol, const Symbol *part);
// Puts arguments in the place of parameters: a callee's symbol as its caller sees it.
const Symbol *symbol_substitute(Symbols *symbols, const Symbol *symbol,
                                const Symbol *const *arguments, uint32_t count);
// The reverse: says the same in terms of parameters that have the values of
// `arguments`. Gives NULL if the symbol depends on anything else that is not static.
const Symbol *symbol_abstract(Symbols *symbols, const Symbol *symbol,
                              const Symbol *const *arguments, uint32_t count);
