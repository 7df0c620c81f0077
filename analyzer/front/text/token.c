#include "analyzer/front/text/token.h"

#include <string.h>

#include "base/vec.h"

static const char *const punctuators[] = {
    [TOKEN_OPEN_PAREN] = "(",
    [TOKEN_OPEN_BRACKET] = "[",
    [TOKEN_OPEN_BRACE] = "{",
    [TOKEN_CLOSE_PAREN] = ")",
    [TOKEN_CLOSE_BRACKET] = "]",
    [TOKEN_CLOSE_BRACE] = "}",
    [TOKEN_SEMICOLON] = ";",
    [TOKEN_COMMA] = ",",
    [TOKEN_COLON] = ":",
    [TOKEN_QUESTION] = "?",
    [TOKEN_DOT] = ".",
    [TOKEN_ARROW] = "->",
    [TOKEN_ELLIPSIS] = "...",
    [TOKEN_HASH] = "#",
    [TOKEN_INCREMENT] = "++",
    [TOKEN_DECREMENT] = "--",
    [TOKEN_NOT] = "!",
    [TOKEN_TILDE] = "~",
    [TOKEN_PLUS] = "+",
    [TOKEN_MINUS] = "-",
    [TOKEN_STAR] = "*",
    [TOKEN_SLASH] = "/",
    [TOKEN_PERCENT] = "%",
    [TOKEN_AMPERSAND] = "&",
    [TOKEN_BAR] = "|",
    [TOKEN_CARET] = "^",
    [TOKEN_SHIFT_LEFT] = "<<",
    [TOKEN_SHIFT_RIGHT] = ">>",
    [TOKEN_EQUAL] = "==",
    [TOKEN_NOT_EQUAL] = "!=",
    [TOKEN_LESS] = "<",
    [TOKEN_LESS_EQUAL] = "<=",
    [TOKEN_GREATER] = ">",
    [TOKEN_GREATER_EQUAL] = ">=",
    [TOKEN_AND] = "&&",
    [TOKEN_OR] = "||",
    [TOKEN_PLUS_ASSIGN] = "+=",
    [TOKEN_MINUS_ASSIGN] = "-=",
    [TOKEN_STAR_ASSIGN] = "*=",
    [TOKEN_SLASH_ASSIGN] = "/=",
    [TOKEN_PERCENT_ASSIGN] = "%=",
    [TOKEN_AMPERSAND_ASSIGN] = "&=",
    [TOKEN_BAR_ASSIGN] = "|=",
    [TOKEN_CARET_ASSIGN] = "^=",
    [TOKEN_SHIFT_LEFT_ASSIGN] = "<<=",
    [TOKEN_SHIFT_RIGHT_ASSIGN] = ">>=",
    [TOKEN_ASSIGN] = "=",
};

static const uint8_t single_characters[UINT8_MAX + 1] = {
    ['('] = TOKEN_OPEN_PAREN,  ['['] = TOKEN_OPEN_BRACKET,  ['{'] = TOKEN_OPEN_BRACE,
    [')'] = TOKEN_CLOSE_PAREN, [']'] = TOKEN_CLOSE_BRACKET, ['}'] = TOKEN_CLOSE_BRACE,
    [';'] = TOKEN_SEMICOLON,   [','] = TOKEN_COMMA,         [':'] = TOKEN_COLON,
    ['?'] = TOKEN_QUESTION,    ['.'] = TOKEN_DOT,           ['#'] = TOKEN_HASH,
    ['!'] = TOKEN_NOT,         ['~'] = TOKEN_TILDE,         ['+'] = TOKEN_PLUS,
    ['-'] = TOKEN_MINUS,       ['*'] = TOKEN_STAR,          ['/'] = TOKEN_SLASH,
    ['%'] = TOKEN_PERCENT,     ['&'] = TOKEN_AMPERSAND,     ['|'] = TOKEN_BAR,
    ['^'] = TOKEN_CARET,       ['<'] = TOKEN_LESS,          ['>'] = TOKEN_GREATER,
    ['='] = TOKEN_ASSIGN,
};

static const struct {
    const char *text;
    TokenKind kind;
} digraphs[] = {
    {"<:", TOKEN_OPEN_BRACKET}, {":>", TOKEN_CLOSE_BRACKET}, {"<%", TOKEN_OPEN_BRACE},
    {"%>", TOKEN_CLOSE_BRACE},  {"%:", TOKEN_HASH},
};

const char *token_punctuator(TokenKind kind) {
    return kind < COUNT_OF(punctuators) ? punctuators[kind] : NULL;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_letter(const char *text) {
    unsigned char character = (unsigned char)*text;
    return ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') || character == '_' ||
           character == '$' || character >= 0x80 || (character == '\\' && (text[1] | 0x20) == 'u');
}

static size_t scan_quoted(const char *text, size_t prefix, TokenKind *kind) {
    char quote = text[prefix];
    size_t length = prefix + 1;
    while (text[length] && text[length] != quote && text[length] != '\n') {
        if (text[length] == '\\' && text[length + 1]) {
            length += text[length + 1] == '\r' && text[length + 2] == '\n' ? 2 : 1;
        }
        length++;
    }
    if (text[length] != quote) {
        *kind = TOKEN_STRAY;
        return length;
    }
    *kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    return length + 1;
}

static size_t scan_word(const char *text, TokenKind *kind) {
    size_t length = 1;
    while (is_letter(text + length) || is_digit(text[length])) {
        length++;
    }
    if ((text[length] == '"' || text[length] == '\'') &&
        (length == 1 ? strchr("LuU", text[0]) != NULL
                     : length == 2 && text[0] == 'u' && text[1] == '8')) {
        return scan_quoted(text, length, kind);
    }
    *kind = TOKEN_IDENTIFIER;
    return length;
}

static size_t scan_number(const char *text) {
    for (size_t length = 1;; length++) {
        char character = text[length];
        bool is_exponent_sign =
            (character == '+' || character == '-') && strchr("eEpP", text[length - 1]);
        bool is_separator = character == '\'' && is_digit(text[length + 1]);
        if (!is_digit(character) && !is_letter(text + length) && character != '.' &&
            !is_exponent_sign && !is_separator) {
            return length;
        }
    }
}

static size_t scan_punctuator(const char *text, TokenKind *kind) {
    *kind = single_characters[(unsigned char)text[0]];
    bool may_be_longer = *kind > TOKEN_COMMA && text[1] && strchr("=+-<>&|.:%", text[1]);
    if (!may_be_longer) {
        *kind = *kind == TOKEN_END ? TOKEN_STRAY : *kind;
        return 1;
    }
    size_t longest = 1;
    for (TokenKind tried = TOKEN_ARROW; tried < COUNT_OF(punctuators); tried++) {
        const char *spelling = punctuators[tried];
        size_t length = spelling[0] == text[0] ? strlen(spelling) : 0;
        if (length > longest && strncmp(spelling, text, length) == 0) {
            *kind = tried;
            longest = length;
        }
    }
    for (size_t i = 0; i < COUNT_OF(digraphs); i++) {
        if (text[0] == digraphs[i].text[0] && text[1] == digraphs[i].text[1]) {
            *kind = digraphs[i].kind;
            return 2;
        }
    }
    return longest;
}

size_t token_scan(const char *text, TokenKind *kind) {
    if (is_letter(text)) {
        return scan_word(text, kind);
    }
    if (is_digit(text[0]) || (text[0] == '.' && is_digit(text[1]))) {
        *kind = TOKEN_NUMBER;
        return scan_number(text);
    }
    if (text[0] == '"' || text[0] == '\'') {
        return scan_quoted(text, 0, kind);
    }
    return scan_punctuator(text, kind);
}
