// The kinds of C token, and how to tell where one ends.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TOKEN_END,
    TOKEN_STRAY, // A byte that starts no token, or an unterminated literal.
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    // Punctuators.
    TOKEN_OPEN_PAREN,
    TOKEN_OPEN_BRACKET,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_PAREN,
    TOKEN_CLOSE_BRACKET,
    TOKEN_CLOSE_BRACE,
    TOKEN_SEMICOLON,
    TOKEN_COMMA,
    TOKEN_COLON,
    TOKEN_QUESTION,
    TOKEN_DOT,
    TOKEN_ARROW,
    TOKEN_ELLIPSIS,
    TOKEN_HASH,
    TOKEN_INCREMENT,
    TOKEN_DECREMENT,
    TOKEN_NOT,
    TOKEN_TILDE,
    // Binary operators. The first sixteen are in the order of the IR's Operator.
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,
    TOKEN_AMPERSAND,
    TOKEN_BAR,
    TOKEN_CARET,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_AND,
    TOKEN_OR,
    // Assignments. The compound ones are in the same order.
    TOKEN_PLUS_ASSIGN,
    TOKEN_MINUS_ASSIGN,
    TOKEN_STAR_ASSIGN,
    TOKEN_SLASH_ASSIGN,
    TOKEN_PERCENT_ASSIGN,
    TOKEN_AMPERSAND_ASSIGN,
    TOKEN_BAR_ASSIGN,
    TOKEN_CARET_ASSIGN,
    TOKEN_SHIFT_LEFT_ASSIGN,
    TOKEN_SHIFT_RIGHT_ASSIGN,
    TOKEN_ASSIGN,
    // Words.
    TOKEN_IDENTIFIER,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_WHILE,
    TOKEN_DO,
    TOKEN_FOR,
    TOKEN_SWITCH,
    TOKEN_CASE,
    TOKEN_DEFAULT,
    TOKEN_BREAK,
    TOKEN_CONTINUE,
    TOKEN_GOTO,
    TOKEN_RETURN,
    TOKEN_ASM,
    TOKEN_LABEL,
    TOKEN_STATIC_ASSERT,
    TOKEN_SIZEOF,
    TOKEN_ALIGNOF,
    TOKEN_GENERIC,
    TOKEN_OFFSETOF,
    TOKEN_REAL,
    TOKEN_IMAGINARY,
    TOKEN_NOISE, // Means nothing here, as `__extension__` does; the lexer drops it.
    // Declaration specifiers: first those that are flags of the declaration.
    TOKEN_TYPEDEF,
    TOKEN_EXTERN,
    TOKEN_STATIC,
    TOKEN_AUTO,
    TOKEN_REGISTER,
    TOKEN_THREAD_LOCAL,
    TOKEN_INLINE,
    TOKEN_NORETURN,
    TOKEN_CONST,
    TOKEN_VOLATILE,
    TOKEN_ATOMIC,
    TOKEN_SIGNED,
    TOKEN_UNSIGNED,
    TOKEN_SHORT,
    TOKEN_LONG,
    TOKEN_COMPLEX,
    TOKEN_VOID,
    TOKEN_BOOL,
    TOKEN_CHAR,
    TOKEN_INT,
    TOKEN_INT128,
    TOKEN_FLOAT,
    TOKEN_DOUBLE,
    TOKEN_AUTO_TYPE,
    TOKEN_STRUCT,
    TOKEN_UNION,
    TOKEN_ENUM,
    TOKEN_TYPEOF,
    TOKEN_TYPEOF_UNQUALIFIED,
    TOKEN_ALIGNAS,
    TOKEN_ATTRIBUTE,
} TokenKind;

// Reads the token that starts at `text`, which ends with a NUL, and returns its length. Every word
// is a TOKEN_IDENTIFIER here.
size_t token_scan(const char *text, TokenKind *kind);
// The usual spelling of a punctuator; NULL for other kinds.
const char *token_punctuator(TokenKind kind);

static inline bool token_opens(TokenKind kind) {
    return kind >= TOKEN_OPEN_PAREN && kind <= TOKEN_OPEN_BRACE;
}

static inline bool token_closes(TokenKind kind) {
    return kind >= TOKEN_CLOSE_PAREN && kind <= TOKEN_CLOSE_BRACE;
}

// 1 for an opening bracket, -1 for a closing one, else 0.
static inline int token_nesting(TokenKind kind) {
    return (int)token_opens(kind) - (int)token_closes(kind);
}

static inline bool token_is_assignment(TokenKind kind) {
    return kind >= TOKEN_PLUS_ASSIGN && kind <= TOKEN_ASSIGN;
}

static inline bool token_is_word(TokenKind kind) {
    return kind >= TOKEN_IDENTIFIER;
}

static inline bool token_is_specifier(TokenKind kind) {
    return kind >= TOKEN_TYPEDEF;
}
