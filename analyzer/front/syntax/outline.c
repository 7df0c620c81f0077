#include "analyzer/front/syntax/outline.h"

#include <string.h>

#include "analyzer/front/limits.h"
#include "analyzer/front/syntax/outliner.h"
#include "analyzer/front/target.h"
#include "base/utf8.h"

enum {
    LONGEST_QUOTATION = 40
};

Piece *put(Outliner *outliner, const char *text) {
    vec_push(outliner->arena, &outliner->pieces, (Piece){.text = text});
    return &vec_last(&outliner->pieces);
}

Piece *take_as(Outliner *outliner, const char *text) {
    Piece *piece = put(outliner, text);
    piece->token = outliner->next++;
    return piece;
}

_Noreturn void expected(Outliner *outliner, const char *what) {
    const TokenStream *stream = outliner->stream;
    if (peek(outliner) == TOKEN_END) {
        give_up(&outliner->failure, stream->tokens.count - 2, "expected %s at the end of the file",
                what);
    }
    uint32_t length = stream->tokens.items[outliner->next].length;
    const char *found = arena_strndup(outliner->arena, token_start(stream, outliner->next),
                                      length < LONGEST_QUOTATION ? length : LONGEST_QUOTATION);
    give_up(&outliner->failure, outliner->next, "expected %s before `%s`", what,
            utf8_printable(outliner->arena, found));
}

static void require(Outliner *outliner, TokenKind kind) {
    if (peek(outliner) != kind) {
        const char *text = token_punctuator(kind);
        expected(outliner, text                   ? arena_printf(outliner->arena, "`%s`", text)
                           : kind == TOKEN_STRING ? "a string"
                                                  : "a name");
    }
}

Piece *take(Outliner *outliner, TokenKind kind) {
    require(outliner, kind);
    return take_as(outliner, kind == TOKEN_IDENTIFIER ? "x" : token_punctuator(kind));
}

bool take_if(Outliner *outliner, TokenKind kind) {
    return peek(outliner) == kind && take(outliner, kind);
}

void skip(Outliner *outliner, TokenKind kind) {
    require(outliner, kind);
    outliner->next++;
}

bool skip_if(Outliner *outliner, TokenKind kind) {
    bool is_there = peek(outliner) == kind;
    outliner->next += is_there;
    return is_there;
}

void skip_brackets(Outliner *outliner) {
    if (!token_opens(peek(outliner))) {
        expected(outliner, "`(`");
    }
    int depth = 0;
    do {
        if (peek(outliner) == TOKEN_END) {
            expected(outliner, "a closing bracket");
        }
        depth += token_nesting(peek(outliner));
        outliner->next++;
    } while (depth > 0);
}

void nest(Outliner *outliner) {
    if (++outliner->nesting > MOST_NESTING) {
        give_up(&outliner->failure, outliner->next - 1, "it is nested more than %d deep",
                MOST_NESTING);
    }
}

void unnest(Outliner *outliner) {
    outliner->nesting--;
}

uint32_t fragment_open(Outliner *outliner) {
    nest(outliner);
    put(outliner, "{");
    return outliner->pieces.count - 1;
}

const Fragment *fragment_close(Outliner *outliner, uint32_t mark) {
    put(outliner, "}");
    unnest(outliner);
    Fragment *fragment = arena_new(outliner->arena, Fragment);
    fragment->count = outliner->pieces.count - mark;
    fragment->pieces =
        arena_copy(outliner->arena, outliner->pieces.items + mark, fragment->count * sizeof(Piece));
    outliner->pieces.count = mark;
    vec_push(outliner->arena, &outliner->external.fragments, fragment);
    return fragment;
}

uint32_t names_open_scope(Outliner *outliner) {
    outliner->scopes++;
    return outliner->shadowed.count;
}

void names_close_scope(Outliner *outliner, uint32_t mark) {
    outliner->scopes--;
    while (outliner->shadowed.count > mark) {
        Shadowed shadowed = vec_pop(&outliner->shadowed);
        outliner->classes[shadowed.name] = shadowed.previous;
    }
}

void names_note(Outliner *outliner, uint32_t token) {
    if (outliner->scopes == 0) {
        vec_push(outliner->arena, &outliner->external.declared,
                 outliner->stream->tokens.items[token].name);
    }
}

void names_declare(Outliner *outliner, uint32_t token, NameClass class) {
    uint32_t name = outliner->stream->tokens.items[token].name;
    if (outliner->scopes > 0) {
        vec_push(outliner->arena, &outliner->shadowed, (Shadowed){name, outliner->classes[name]});
    }
    names_note(outliner, token);
    outliner->classes[name] = class;
}

NameClass name_class(const Outliner *outliner, uint32_t token) {
    return outliner->classes[outliner->stream->tokens.items[token].name];
}

bool starts_macro_use(const Outliner *outliner) {
    return outliner->guess_types && peek(outliner) == TOKEN_IDENTIFIER &&
           peek_at(outliner, 1) == TOKEN_OPEN_PAREN &&
           name_class(outliner, outliner->next) == NAME_UNDECLARED;
}

// Moves past the declaration that failed: to a `;` outside all braces, or past a function's body.
static void recover(Outliner *outliner) {
    uint32_t fault = outliner->next;
    uint32_t depth = 0;
    bool is_body = false;
    for (outliner->next = outliner->external.range.first; peek(outliner) != TOKEN_END;) {
        TokenKind kind = peek(outliner);
        TokenKind before = token_kind(outliner->stream, outliner->next++ - 1);
        if (kind == TOKEN_OPEN_BRACE && depth++ == 0) {
            is_body = before == TOKEN_CLOSE_PAREN || before == TOKEN_SEMICOLON;
            outliner->external.is_function |= is_body;
        }
        depth -= kind == TOKEN_CLOSE_BRACE && depth > 0;
        bool ends = kind == TOKEN_SEMICOLON || (kind == TOKEN_CLOSE_BRACE && is_body);
        if (depth == 0 && ends && outliner->next >= fault) {
            return;
        }
    }
}

static void outline_external(Outliner *outliner) {
    outliner->external = (External){.range.first = outliner->next};
    if (setjmp(outliner->failure.escape) == 0) {
        uint32_t mark = fragment_open(outliner);
        if (skip_if(outliner, TOKEN_ASM)) {
            skip_brackets(outliner);
        } else {
            outline_declaration(outliner, PLACE_FILE);
        }
        fragment_close(outliner, mark);
    } else {
        outliner->external.fault = arena_strdup(outliner->arena, outliner->failure.reason);
        outliner->external.fault_token = outliner->failure.token;
        names_close_scope(outliner, 0);
        outliner->scopes = outliner->nesting = outliner->pieces.count = 0;
        recover(outliner);
    }
    outliner->external.range.last = outliner->next - 1;
}

ExternalVec outline_unit(Arena *arena, const TokenStream *stream, bool guess_types) {
    Outliner outliner = {
        .arena = arena,
        .stream = stream,
        .guess_types = guess_types,
        .next = 1,
        .classes = arena_array(arena, uint8_t, stream->names.count),
    };
    for (const BuiltinTypeName *builtin = builtin_type_names; builtin->name; builtin++) {
        uint32_t name = 0;
        if (interner_find(&stream->names, builtin->name, strlen(builtin->name), &name)) {
            outliner.classes[name] = NAME_TYPE;
        }
    }
    ExternalVec externals = {0};
    while (peek(&outliner) != TOKEN_END) {
        if (!skip_if(&outliner, TOKEN_SEMICOLON)) {
            outline_external(&outliner);
            vec_push(arena, &externals, outliner.external);
        }
    }
    return externals;
}
