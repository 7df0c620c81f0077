// The tokens of a preprocessed unit, each with the file and line that its line markers give it.
//
// Invariant: token 0 and the last token are TOKEN_END, so 0 can stand for "no token".
#pragma once

#include "analyzer/front/text/token.h"
#include "base/file.h"
#include "base/map.h"

typedef struct {
    uint8_t kind; // A TokenKind.
    uint8_t pack; // The `#pragma pack` in force, or 0.
    uint32_t offset, length;
    uint32_t name; // Of a word: its number in `names`.
    uint32_t file, line;
} Token;

typedef struct {
    const char *name; // As the marker spells it.
    bool is_system;
} MarkedFile;

typedef struct {
    const char *text;
    size_t size;
    Vec(Token) tokens;
    Interner names;
    Vec(MarkedFile) files; // File 0 is the unit itself, before any marker.
    uint32_t main_file;
} TokenStream;

// Fails if there are more than MOST_TOKENS.
bool lex(Arena *arena, const char *path, FileContents text, TokenStream *stream);

static inline TokenKind token_kind(const TokenStream *stream, uint32_t token) {
    return token < stream->tokens.count ? stream->tokens.items[token].kind : TOKEN_END;
}

static inline const char *token_start(const TokenStream *stream, uint32_t token) {
    return stream->text + stream->tokens.items[token].offset;
}

// The text of a word.
static inline const char *token_name(const TokenStream *stream, uint32_t token) {
    return interned_text(&stream->names, stream->tokens.items[token].name);
}

static inline bool token_is_system(const TokenStream *stream, uint32_t token) {
    return stream->files.items[stream->tokens.items[token].file].is_system;
}
