// What the parts of the token pass share. Each `outline_` function reads one construct at the next
// token, and gives up through `failure` if it is not there.
#pragma once

#include "analyzer/front/failure.h"
#include "analyzer/front/syntax/outline.h"

typedef enum {
    NAME_UNDECLARED,
    NAME_ORDINARY,
    NAME_TYPE,
} NameClass;

typedef struct {
    uint32_t name;
    NameClass previous;
} Shadowed;

typedef struct {
    Arena *arena;
    const TokenStream *stream;
    bool guess_types;
    uint32_t next;
    uint8_t *classes; // A NameClass for each name.
    Vec(Shadowed) shadowed;
    unsigned scopes, nesting;
    Vec(Piece) pieces; // Of the fragments that are open.
    External external;
    Failure failure;
} Outliner;

typedef enum {
    PLACE_FILE,
    PLACE_BLOCK,
    PLACE_MEMBER,
    PLACE_PARAMETER,
    PLACE_TYPE_NAME,
} Place;

static inline TokenKind peek_at(const Outliner *outliner, uint32_t distance) {
    return token_kind(outliner->stream, outliner->next + distance);
}

static inline TokenKind peek(const Outliner *outliner) {
    return peek_at(outliner, 0);
}

// outline.c
// Writes a piece for nothing written. The result is valid until the next piece is written.
Piece *put(Outliner *outliner, const char *text);
// Writes the next token as `text`.
Piece *take_as(Outliner *outliner, const char *text);
// Writes the next token, which must be this punctuator, as itself.
Piece *take(Outliner *outliner, TokenKind kind);
bool take_if(Outliner *outliner, TokenKind kind);
// These two write nothing.
void skip(Outliner *outliner, TokenKind kind);
bool skip_if(Outliner *outliner, TokenKind kind);
// Skips from an opening bracket past its partner.
void skip_brackets(Outliner *outliner);
_Noreturn void expected(Outliner *outliner, const char *what);
void nest(Outliner *outliner);
void unnest(Outliner *outliner);
// A fragment holds all that is written between these two.
uint32_t fragment_open(Outliner *outliner);
const Fragment *fragment_close(Outliner *outliner, uint32_t mark);
uint32_t names_open_scope(Outliner *outliner);
void names_close_scope(Outliner *outliner, uint32_t mark);
void names_declare(Outliner *outliner, uint32_t token, NameClass class);
// Notes that the current external declares the name, as it also does for a tag.
void names_note(Outliner *outliner, uint32_t token);
NameClass name_class(const Outliner *outliner, uint32_t token);
// Whether a macro of a missing header could be about to be given arguments.
bool starts_macro_use(const Outliner *outliner);

// outline_specifiers.c
bool starts_specifiers(const Outliner *outliner, uint32_t distance, Place place);
bool starts_attribute(const Outliner *outliner);
// Adds any attributes that come next to the list.
void outline_attributes(Outliner *outliner, const AttributeSyntax **list);
const Specifiers *outline_specifiers(Outliner *outliner, Place place);

// outline_declarations.c
void outline_declaration(Outliner *outliner, Place place);
void outline_type_name(Outliner *outliner);
void outline_initializer(Outliner *outliner);

// outline_expressions.c
void outline_expression(Outliner *outliner);
// An expression without a comma operator.
void outline_assignment(Outliner *outliner);
// An expression, or a type name written as a cast of nothing.
void outline_type_or_expression(Outliner *outliner);

// outline_statements.c
void outline_block(Outliner *outliner);
