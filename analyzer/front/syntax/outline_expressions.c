// The token pass over expressions: it tells operands from operators, and casts from parentheses.
#include "analyzer/front/limits.h"
#include "analyzer/front/syntax/outliner.h"
#include "base/text.h"

// Refuses a chain that is too long before the grammar has to build its tree.
static void chain(Outliner *outliner, uint32_t *links) {
    if (++*links > MOST_TREE_DEPTH) {
        give_up(&outliner->failure, outliner->next - 1, "it chains more than %d operators",
                MOST_TREE_DEPTH);
    }
}

static bool starts_parenthesized_type(const Outliner *outliner) {
    return peek(outliner) == TOKEN_OPEN_PAREN && starts_specifiers(outliner, 1, PLACE_TYPE_NAME);
}

static void outline_parenthesized_type(Outliner *outliner) {
    take(outliner, TOKEN_OPEN_PAREN);
    outline_type_name(outliner);
    take(outliner, TOKEN_CLOSE_PAREN);
}

void outline_type_or_expression(Outliner *outliner) {
    if (starts_specifiers(outliner, 0, PLACE_TYPE_NAME)) {
        put(outliner, "(");
        outline_type_name(outliner);
        put(outliner, ")");
        put(outliner, "0");
    } else {
        outline_assignment(outliner);
    }
}

static void outline_arguments(Outliner *outliner, void (*outline_argument)(Outliner *)) {
    take(outliner, TOKEN_OPEN_PAREN);
    if (peek(outliner) != TOKEN_CLOSE_PAREN) {
        do {
            outline_argument(outliner);
        } while (take_if(outliner, TOKEN_COMMA));
    }
    take(outliner, TOKEN_CLOSE_PAREN);
}

// `_Generic(e, T: a, default: b)` becomes `0(e, (T)0, a, 0, b)`.
static void outline_generic(Outliner *outliner) {
    take_as(outliner, "0");
    take(outliner, TOKEN_OPEN_PAREN);
    outline_assignment(outliner);
    while (take_if(outliner, TOKEN_COMMA)) {
        if (peek(outliner) == TOKEN_DEFAULT) {
            take_as(outliner, "0");
        } else {
            outline_type_or_expression(outliner);
        }
        skip(outliner, TOKEN_COLON);
        put(outliner, ",");
        outline_assignment(outliner);
    }
    take(outliner, TOKEN_CLOSE_PAREN);
}

static void outline_postfixes(Outliner *outliner) {
    for (uint32_t links = 0;; chain(outliner, &links)) {
        if (take_if(outliner, TOKEN_OPEN_BRACKET)) {
            put(outliner, "("); // The grammar takes no comma operator here.
            outline_expression(outliner);
            put(outliner, ")");
            take(outliner, TOKEN_CLOSE_BRACKET);
        } else if (peek(outliner) == TOKEN_OPEN_PAREN) {
            outline_arguments(outliner, outline_assignment);
        } else if (take_if(outliner, TOKEN_DOT) || take_if(outliner, TOKEN_ARROW)) {
            take(outliner, TOKEN_IDENTIFIER);
        } else if (peek(outliner) == TOKEN_INCREMENT || peek(outliner) == TOKEN_DECREMENT) {
            take_as(outliner, "."); // The grammar would let `-` bind tighter in `-x++`.
            put(outliner, "x");
        } else {
            return;
        }
    }
}

// `offsetof(T, a[1])` becomes `0((T)0, 0 . a[1])`.
static void outline_offsetof(Outliner *outliner) {
    take_as(outliner, "0");
    take(outliner, TOKEN_OPEN_PAREN);
    put(outliner, "(");
    outline_type_name(outliner);
    put(outliner, ")");
    put(outliner, "0");
    take(outliner, TOKEN_COMMA);
    put(outliner, "0");
    put(outliner, ".");
    take(outliner, TOKEN_IDENTIFIER);
    outline_postfixes(outliner);
    take(outliner, TOKEN_CLOSE_PAREN);
}

// What looks like a call may be a macro of a missing header, whose arguments may be types.
static void outline_macro_argument(Outliner *outliner) {
    bool is_name = peek(outliner) == TOKEN_IDENTIFIER;
    (is_name && name_class(outliner, outliner->next) != NAME_TYPE
         ? outline_assignment
         : outline_type_or_expression)(outliner);
}

static void outline_name(Outliner *outliner, bool has_prefix) {
    const char *name = token_name(outliner->stream, outliner->next);
    bool may_be_macro = starts_macro_use(outliner);
    if (name_class(outliner, outliner->next) == NAME_TYPE) {
        expected(outliner, "an expression");
    }
    // The grammar assigns to no number, and takes no name that is assigned to for a type.
    take_as(outliner, !has_prefix && token_is_assignment(peek_at(outliner, 1)) ? "x" : "0");
    if (peek(outliner) == TOKEN_OPEN_PAREN && starts_with(name, "__builtin_")) {
        outline_arguments(outliner, outline_type_or_expression);
    } else if (may_be_macro) {
        outline_arguments(outliner, outline_macro_argument);
    }
}

static bool starts_strings(const Outliner *outliner) {
    uint32_t distance = 0;
    while (outliner->guess_types && peek_at(outliner, distance) == TOKEN_IDENTIFIER) {
        distance++;
    }
    return peek_at(outliner, distance) == TOKEN_STRING;
}

static void outline_strings(Outliner *outliner) {
    // Beside a string, an undeclared name can only be a macro such as PRIu64 of a missing header.
    while (peek(outliner) != TOKEN_STRING) {
        outliner->next++;
    }
    Piece *piece = take_as(outliner, "0");
    while (peek(outliner) == TOKEN_STRING ||
           (outliner->guess_types && peek(outliner) == TOKEN_IDENTIFIER)) {
        outliner->next++;
    }
    piece->last_token = outliner->next - 1;
}

static void outline_primary(Outliner *outliner, bool has_prefix) {
    TokenKind kind = peek(outliner);
    if (starts_strings(outliner)) {
        outline_strings(outliner);
    } else if (kind == TOKEN_IDENTIFIER) {
        outline_name(outliner, has_prefix);
    } else if (kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER) {
        take_as(outliner, "0");
    } else if (kind == TOKEN_GENERIC) {
        outline_generic(outliner);
    } else if (kind == TOKEN_OFFSETOF) {
        outline_offsetof(outliner);
    } else if (take_if(outliner, TOKEN_OPEN_PAREN)) {
        (peek(outliner) == TOKEN_OPEN_BRACE ? outline_block : outline_expression)(outliner);
        take(outliner, TOKEN_CLOSE_PAREN);
    } else {
        expected(outliner, "an expression");
    }
}

static bool is_prefix_operator(TokenKind kind) {
    switch (kind) {
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
    case TOKEN_NOT:
    case TOKEN_TILDE:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_STAR:
    case TOKEN_AMPERSAND:
    case TOKEN_AND:
    case TOKEN_SIZEOF:
    case TOKEN_ALIGNOF:
    case TOKEN_REAL:
    case TOKEN_IMAGINARY:
        return true;
    default:
        return false;
    }
}

static void outline_operand(Outliner *outliner) {
    TokenKind prefix = TOKEN_END;
    for (uint32_t links = 0;; chain(outliner, &links)) {
        if (is_prefix_operator(peek(outliner))) {
            prefix = peek(outliner);
            take_as(outliner, "*");
        } else if (starts_parenthesized_type(outliner)) {
            uint32_t before = outliner->pieces.count;
            put(outliner, "");
            outline_parenthesized_type(outliner);
            if (peek(outliner) == TOKEN_OPEN_BRACE) {
                // The grammar assigns to no bare literal.
                outliner->pieces.items[before].text = "(";
                outline_initializer(outliner);
                put(outliner, ")");
                break;
            }
            if (prefix == TOKEN_SIZEOF || prefix == TOKEN_ALIGNOF) {
                put(outliner, "0");
                return;
            }
            prefix = TOKEN_OPEN_PAREN;
        } else if (prefix == TOKEN_AND && peek(outliner) == TOKEN_IDENTIFIER) {
            take_as(outliner, "0"); // A label, whatever else its name means.
            return;
        } else {
            outline_primary(outliner, prefix != TOKEN_END);
            break;
        }
    }
    outline_postfixes(outliner);
}

void outline_assignment(Outliner *outliner) {
    nest(outliner);
    for (uint32_t links = 0;; chain(outliner, &links)) {
        outline_operand(outliner);
        TokenKind kind = peek(outliner);
        if (take_if(outliner, TOKEN_QUESTION)) {
            if (peek(outliner) == TOKEN_COLON) {
                put(outliner, "0");
            } else {
                outline_expression(outliner);
            }
            take(outliner, TOKEN_COLON);
        } else if (kind >= TOKEN_PLUS && kind <= TOKEN_ASSIGN) {
            take(outliner, kind);
        } else {
            break;
        }
    }
    unnest(outliner);
}

void outline_expression(Outliner *outliner) {
    uint32_t links = 0;
    do {
        chain(outliner, &links);
        outline_assignment(outliner);
    } while (take_if(outliner, TOKEN_COMMA));
}
