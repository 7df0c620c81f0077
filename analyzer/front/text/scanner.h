// Walks over C text token by token, past white space, comments and continued lines.
#pragma once

#include "analyzer/front/text/token.h"

typedef struct {
    const char *next, *end; // `end` points at a NUL.
    uint32_t line;          // Of `next`.
    const char *line_start;
    // The token that was read last.
    TokenKind kind;
    const char *text;
    uint32_t length;
    bool starts_line; // No other token comes before it on its logical line.
} Scanner;

// Passes over a byte order mark.
Scanner scanner_start(const char *text, size_t size);
// Reads the next token; false at the end.
bool scanner_advance(Scanner *scanner);
