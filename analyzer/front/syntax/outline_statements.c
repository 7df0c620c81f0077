// The token pass over statements. The body of each `if`, loop and `switch` is written as a block,
// and each label stands before an empty statement, so that labels may come before anything.
#include "analyzer/front/syntax/outliner.h"

static void outline_item(Outliner *outliner);

// Returns whether there was a label.
static bool outline_label(Outliner *outliner) {
    if (peek(outliner) == TOKEN_CASE) {
        take_as(outliner, "case");
        put(outliner, "(");
        outline_assignment(outliner);
        if (peek(outliner) == TOKEN_ELLIPSIS) {
            take_as(outliner, ",");
            outline_assignment(outliner);
        }
        put(outliner, ")");
    } else if (peek(outliner) == TOKEN_DEFAULT) {
        take_as(outliner, "default");
    } else if (peek(outliner) == TOKEN_IDENTIFIER && peek_at(outliner, 1) == TOKEN_COLON) {
        take(outliner, TOKEN_IDENTIFIER);
    } else {
        return false;
    }
    take(outliner, TOKEN_COLON);
    put(outliner, ";");
    return true;
}

static void outline_body(Outliner *outliner) {
    if (peek(outliner) == TOKEN_OPEN_BRACE) {
        outline_block(outliner);
        return;
    }
    nest(outliner);
    put(outliner, "{");
    while (outline_label(outliner)) {
    }
    outline_item(outliner);
    put(outliner, "}");
    unnest(outliner);
}

static void outline_condition(Outliner *outliner) {
    take(outliner, TOKEN_OPEN_PAREN);
    outline_expression(outliner);
    take(outliner, TOKEN_CLOSE_PAREN);
}

static void outline_optional_expression(Outliner *outliner, TokenKind ending) {
    if (peek(outliner) == ending) {
        put(outliner, "0");
    } else {
        outline_expression(outliner);
    }
    take(outliner, ending);
}

static void outline_for(Outliner *outliner) {
    take_as(outliner, "for");
    take(outliner, TOKEN_OPEN_PAREN);
    uint32_t scope = names_open_scope(outliner);
    if (starts_specifiers(outliner, 0, PLACE_BLOCK)) {
        outline_declaration(outliner, PLACE_BLOCK);
    } else {
        outline_optional_expression(outliner, TOKEN_SEMICOLON);
    }
    outline_optional_expression(outliner, TOKEN_SEMICOLON);
    outline_optional_expression(outliner, TOKEN_CLOSE_PAREN);
    outline_body(outliner);
    names_close_scope(outliner, scope);
}

static void outline_do(Outliner *outliner) {
    take_as(outliner, "do");
    outline_body(outliner);
    if (peek(outliner) != TOKEN_WHILE) {
        expected(outliner, "`while`");
    }
    take_as(outliner, "while");
    outline_condition(outliner);
    take(outliner, TOKEN_SEMICOLON);
}

// Writes each operand of one section after a comma, and returns their number.
static uint32_t outline_asm_operands(Outliner *outliner) {
    uint32_t count = 0;
    if (!skip_if(outliner, TOKEN_COLON)) {
        return 0;
    }
    for (; peek(outliner) == TOKEN_STRING || peek(outliner) == TOKEN_OPEN_BRACKET; count++) {
        if (peek(outliner) == TOKEN_OPEN_BRACKET) {
            skip_brackets(outliner);
        }
        while (skip_if(outliner, TOKEN_STRING)) {
        }
        put(outliner, ",");
        outline_condition(outliner);
        skip_if(outliner, TOKEN_COMMA);
    }
    return count;
}

// `asm("" : "=r"(a) : "r"(b) : "memory" : out)` becomes `0(0, (a), (b), 0)`.
static void outline_asm(Outliner *outliner) {
    uint32_t keyword = outliner->pieces.count;
    take_as(outliner, "0");
    while (token_is_word(peek(outliner))) {
        outliner->next++;
    }
    take(outliner, TOKEN_OPEN_PAREN);
    put(outliner, "0");
    while (skip_if(outliner, TOKEN_STRING)) {
    }
    AsmShape shape;
    shape.outputs = outline_asm_operands(outliner);
    shape.inputs = outline_asm_operands(outliner);
    outliner->pieces.items[keyword].asm_shape = shape;
    skip_if(outliner, TOKEN_COLON);
    while (skip_if(outliner, TOKEN_STRING) || skip_if(outliner, TOKEN_COMMA)) {
    }
    skip_if(outliner, TOKEN_COLON);
    while (peek(outliner) == TOKEN_IDENTIFIER) {
        put(outliner, ",");
        take_as(outliner, "0");
        skip_if(outliner, TOKEN_COMMA);
    }
    take(outliner, TOKEN_CLOSE_PAREN);
    take(outliner, TOKEN_SEMICOLON);
}

static void outline_local_labels(Outliner *outliner) {
    static const Specifiers labels = {.base = TOKEN_LABEL};
    take_as(outliner, "int")->specifiers = &labels;
    do {
        take(outliner, TOKEN_IDENTIFIER);
    } while (take_if(outliner, TOKEN_COMMA));
    take(outliner, TOKEN_SEMICOLON);
}

static void outline_jump(Outliner *outliner) {
    TokenKind kind = peek(outliner);
    if (kind == TOKEN_BREAK || kind == TOKEN_CONTINUE) {
        take_as(outliner, kind == TOKEN_BREAK ? "break" : "continue");
    } else if (kind == TOKEN_GOTO && peek_at(outliner, 1) != TOKEN_STAR) {
        take_as(outliner, "goto");
        take(outliner, TOKEN_IDENTIFIER);
    } else {
        take_as(outliner, "return"); // Also for `goto *e`.
        outliner->next += kind == TOKEN_GOTO;
        if (peek(outliner) != TOKEN_SEMICOLON) {
            outline_expression(outliner);
        }
    }
    take(outliner, TOKEN_SEMICOLON);
}

// `FOR_EACH(item, list) { ... }` of a missing header is taken for a loop on what the macro gives.
static bool outline_macro_loop(Outliner *outliner) {
    if (!starts_macro_use(outliner)) {
        return false;
    }
    uint32_t name = outliner->next++;
    skip_brackets(outliner);
    bool heads_statement = peek(outliner) == TOKEN_OPEN_BRACE || token_is_word(peek(outliner));
    outliner->next = name;
    if (heads_statement) {
        put(outliner, "while");
        put(outliner, "(");
        outline_expression(outliner);
        put(outliner, ")");
        outline_body(outliner);
    }
    return heads_statement;
}

static void outline_other_item(Outliner *outliner) {
    if (starts_attribute(outliner) || peek(outliner) == TOKEN_STATIC_ASSERT ||
        starts_specifiers(outliner, 0, PLACE_BLOCK)) {
        outline_declaration(outliner, PLACE_BLOCK);
    } else if (peek(outliner) == TOKEN_IDENTIFIER && peek_at(outliner, 1) == TOKEN_IDENTIFIER) {
        give_up(&outliner->failure, outliner->next, "unknown type name `%s`",
                token_name(outliner->stream, outliner->next));
    } else if (!take_if(outliner, TOKEN_SEMICOLON) && !outline_macro_loop(outliner)) {
        outline_expression(outliner);
        take(outliner, TOKEN_SEMICOLON);
    }
}

static void outline_item(Outliner *outliner) {
    TokenKind kind = peek(outliner);
    switch (kind) {
    case TOKEN_OPEN_BRACE:
        outline_block(outliner);
        break;
    case TOKEN_IF:
    case TOKEN_WHILE:
    case TOKEN_SWITCH:
        take_as(outliner, kind == TOKEN_IF ? "if" : kind == TOKEN_WHILE ? "while" : "switch");
        outline_condition(outliner);
        outline_body(outliner);
        if (kind == TOKEN_IF && peek(outliner) == TOKEN_ELSE) {
            take_as(outliner, "else");
            outline_body(outliner);
        }
        break;
    case TOKEN_DO:
        outline_do(outliner);
        break;
    case TOKEN_FOR:
        outline_for(outliner);
        break;
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
    case TOKEN_GOTO:
    case TOKEN_RETURN:
        outline_jump(outliner);
        break;
    case TOKEN_ASM:
        outline_asm(outliner);
        break;
    case TOKEN_LABEL:
        outline_local_labels(outliner);
        break;
    default:
        outline_other_item(outliner);
    }
}

void outline_block(Outliner *outliner) {
    take(outliner, TOKEN_OPEN_BRACE);
    nest(outliner);
    uint32_t scope = names_open_scope(outliner);
    while (peek(outliner) != TOKEN_CLOSE_BRACE && peek(outliner) != TOKEN_END) {
        if (!outline_label(outliner)) {
            outline_item(outliner);
        }
    }
    names_close_scope(outliner, scope);
    unnest(outliner);
    take(outliner, TOKEN_CLOSE_BRACE);
}
