// The token pass: rewrites a unit as the small, unambiguous subset of C that tree-sitter is given.
//
// The grammar does not know which names are types, nor much of GNU C. So this pass follows
// declarations and scopes, and writes each token as a Piece: the text that the grammar sees, and
// the real token behind it.
//
//     static T *p = (T *)sizeof(a) - b++;      int * x = ( int * ) * ( 0 ) - 0 . x ;
//
// A list of specifiers becomes `int`, a name that is declared `x`, any operand `0`, and any prefix
// operator `*`. A construct with odd operands, such as `_Generic` or `asm`, becomes a call, and a
// type among them a cast of `0`. What a specifier or attribute holds is a Fragment of its own.
// Precedence, declarators and the nesting of statements are left to the grammar.
#pragma once

#include "analyzer/front/text/lexer.h"
#include "analyzer/front/text/origin.h"

typedef struct Fragment Fragment;
typedef struct Specifiers Specifiers;

typedef struct AttributeSyntax {
    const struct AttributeSyntax *next;
    uint32_t name;           // A token; `_Alignas` is an attribute too.
    TokenRange arguments;    // Without the parentheses; `first` is 0 if there are none.
    const Fragment *operand; // Set for those whose argument must be evaluated.
} AttributeSyntax;

#define SPECIFIER_FLAG(kind) (1U << ((kind)-TOKEN_TYPEDEF))

struct Specifiers {
    uint32_t flags; // A SPECIFIER_FLAG for each keyword from TOKEN_TYPEDEF to TOKEN_COMPLEX.
    unsigned longs;
    // The keyword that names the type; TOKEN_IDENTIFIER for a typedef name, TOKEN_ATOMIC for
    // `_Atomic(T)`, TOKEN_LABEL for `__label__`, and TOKEN_END if there is none.
    TokenKind base;
    uint32_t base_token;
    uint32_t name; // The token of the typedef name or tag, or 0.
    // Members and enumerators are declarations, with a width or a value as the initialiser. The
    // operand of `typeof` is an expression statement.
    const Fragment *body;
    const Specifiers *underlying; // Of `enum e : T`.
    const AttributeSyntax *attributes, *tag_attributes;
};

// What GNU C and K&R C add to a declarator.
typedef struct {
    const AttributeSyntax *attributes;
    TokenRange asm_label;
    bool is_old_style;
    const Fragment *old_style_declarations;
} DeclaratorExtras;

// The operands of `asm` are its outputs, its inputs and then its labels.
typedef struct {
    uint32_t outputs, inputs;
} AsmShape;

typedef struct {
    const char *text; // What the grammar sees.
    uint32_t token;   // 0 for a piece that stands for nothing written.
    union {
        const Specifiers *specifiers;   // Of `int`.
        const DeclaratorExtras *extras; // Of a declared name.
        uint32_t qualifiers;            // Of a declarator's `*`, as SPECIFIER_FLAGs.
        uint32_t last_token;            // Of adjacent strings, or of a run of numbers in a list.
        AsmShape asm_shape;
    };
} Piece;

// Pieces that are parsed as one block.
struct Fragment {
    const Piece *pieces;
    uint32_t count;
    const struct Node *block; // Set by parse_external.
};

// A declaration or definition at file scope.
typedef struct {
    TokenRange range;
    Vec(Fragment *) fragments; // The last is the declaration itself.
    IndexVec declared;         // The names of its declarators, tags and enumerators.
    uint32_t name;             // The token of its last declarator so far, or 0.
    bool is_function;          // It has a body.
    bool is_exported;          // It defines something that exists even if the unit never names it.
    bool is_needed;            // Set by mark_needed.
    const char *fault;         // Why it can't be read, or NULL.
    uint32_t fault_token;
} External;

typedef Vec(External) ExternalVec;

// With `guess_types`, an undeclared name is a type wherever it looks like one.
ExternalVec outline_unit(Arena *arena, const TokenStream *stream, bool guess_types);
