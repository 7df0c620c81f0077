// Where the token comes from, and keeping it out of messages and of other programs.
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *secret; // Printable ASCII with no space, quotation mark or backslash; or NULL.
    const char *source; // A variable's name, or "standard input".
} Token;

// Finding none is no failure. `is_server` says that the host is a GitHub Enterprise Server.
bool token_find(Arena *arena, bool reads_input, bool is_server, Token *token, Error *error);
// Another's text, with the token starred out.
const char *token_redact(Arena *arena, const Token *token, const char *text);
// Settings that empty every variable that may hold a token, for a child process.
StringVec token_free_environment(Arena *arena);
