// The token pass over declaration specifiers and attributes.
#include <string.h>

#include "analyzer/front/syntax/outliner.h"

// Whether an undeclared name is used as only a type would be.
static bool looks_like_type(const Outliner *outliner, uint32_t distance, Place place) {
    TokenKind after = peek_at(outliner, distance + 1);
    if (place == PLACE_MEMBER || place == PLACE_PARAMETER || after == TOKEN_IDENTIFIER ||
        (token_is_specifier(after) && after != TOKEN_ATTRIBUTE)) {
        return true;
    }
    if (place == PLACE_TYPE_NAME && after == TOKEN_CLOSE_PAREN) {
        TokenKind before = token_kind(outliner->stream, outliner->next + distance - 2);
        TokenKind operand = peek_at(outliner, distance + 2);
        return (!token_is_word(before) || before == TOKEN_RETURN) &&
               (operand == TOKEN_IDENTIFIER || operand == TOKEN_NUMBER || operand == TOKEN_STRING ||
                operand == TOKEN_OPEN_PAREN || operand == TOKEN_OPEN_BRACE ||
                operand == TOKEN_SIZEOF);
    }
    if (place == PLACE_FILE && after == TOKEN_OPEN_PAREN) {
        return peek_at(outliner, distance + 2) == TOKEN_STAR;
    }
    if (after != TOKEN_STAR) {
        return false;
    }
    while (peek_at(outliner, distance + 1) == TOKEN_STAR) {
        distance++;
    }
    after = peek_at(outliner, distance + 1);
    return place != PLACE_TYPE_NAME || after == TOKEN_CLOSE_PAREN || token_is_specifier(after);
}

bool starts_specifiers(const Outliner *outliner, uint32_t distance, Place place) {
    TokenKind kind = peek_at(outliner, distance);
    if (kind != TOKEN_IDENTIFIER) {
        return token_is_specifier(kind);
    }
    NameClass class = name_class(outliner, outliner->next + distance);
    return class == NAME_TYPE || (class == NAME_UNDECLARED && outliner->guess_types &&
                                  looks_like_type(outliner, distance, place));
}

bool starts_attribute(const Outliner *outliner) {
    return peek(outliner) == TOKEN_ATTRIBUTE || peek(outliner) == TOKEN_ALIGNAS ||
           (peek(outliner) == TOKEN_OPEN_BRACKET && peek_at(outliner, 1) == TOKEN_OPEN_BRACKET);
}

// `( type or expression )`
static const Fragment *outline_operand(Outliner *outliner) {
    skip(outliner, TOKEN_OPEN_PAREN);
    uint32_t mark = fragment_open(outliner);
    outline_type_or_expression(outliner);
    while (take_if(outliner, TOKEN_COMMA)) {
        outline_assignment(outliner);
    }
    put(outliner, ";");
    skip(outliner, TOKEN_CLOSE_PAREN);
    return fragment_close(outliner, mark);
}

static bool has_evaluated_argument(const Outliner *outliner, uint32_t name) {
    static const char *const evaluated[] = {"aligned", "__aligned__", "vector_size",
                                            "__vector_size__"};
    for (size_t i = 0; i < COUNT_OF(evaluated); i++) {
        if (strcmp(token_name(outliner->stream, name), evaluated[i]) == 0) {
            return true;
        }
    }
    return token_kind(outliner->stream, name) == TOKEN_ALIGNAS;
}

static void outline_attribute(Outliner *outliner, const AttributeSyntax **list) {
    if (!token_is_word(peek(outliner))) {
        expected(outliner, "an attribute");
    }
    if (peek_at(outliner, 1) == TOKEN_COLON && peek_at(outliner, 2) == TOKEN_COLON &&
        token_is_word(peek_at(outliner, 3))) {
        outliner->next += 3; // A prefix such as `gnu::`.
    }
    AttributeSyntax *attribute = arena_new(outliner->arena, AttributeSyntax);
    *attribute = (AttributeSyntax){.next = *list, .name = outliner->next++};
    *list = attribute;
    if (peek(outliner) != TOKEN_OPEN_PAREN) {
        return;
    }
    uint32_t first = outliner->next + 1;
    bool is_empty = peek_at(outliner, 1) == TOKEN_CLOSE_PAREN;
    if (!is_empty && has_evaluated_argument(outliner, attribute->name)) {
        attribute->operand = outline_operand(outliner);
    } else {
        skip_brackets(outliner);
    }
    attribute->arguments = (TokenRange){is_empty ? 0 : first, outliner->next - 2};
}

void outline_attributes(Outliner *outliner, const AttributeSyntax **list) {
    while (starts_attribute(outliner)) {
        if (peek(outliner) == TOKEN_ALIGNAS) {
            outline_attribute(outliner, list);
            continue;
        }
        bool is_gnu = skip_if(outliner, TOKEN_ATTRIBUTE);
        TokenKind open = is_gnu ? TOKEN_OPEN_PAREN : TOKEN_OPEN_BRACKET;
        TokenKind close = is_gnu ? TOKEN_CLOSE_PAREN : TOKEN_CLOSE_BRACKET;
        skip(outliner, open);
        skip(outliner, open);
        while (!skip_if(outliner, close)) {
            if (!skip_if(outliner, TOKEN_COMMA)) {
                outline_attribute(outliner, list);
            }
        }
        skip(outliner, close);
    }
}

static void skip_attributes(Outliner *outliner) {
    const AttributeSyntax *ignored = NULL;
    outline_attributes(outliner, &ignored);
}

static void outline_enumerators(Outliner *outliner) {
    while (peek(outliner) != TOKEN_CLOSE_BRACE) {
        put(outliner, "int");
        uint32_t name = take(outliner, TOKEN_IDENTIFIER)->token;
        skip_attributes(outliner);
        if (take_if(outliner, TOKEN_ASSIGN)) {
            outline_assignment(outliner);
        }
        put(outliner, ";");
        names_declare(outliner, name, NAME_ORDINARY);
        if (!skip_if(outliner, TOKEN_COMMA)) {
            break;
        }
    }
}

static void outline_members(Outliner *outliner) {
    while (peek(outliner) != TOKEN_CLOSE_BRACE) {
        if (!skip_if(outliner, TOKEN_SEMICOLON)) {
            outline_declaration(outliner, PLACE_MEMBER);
        }
    }
}

static void read_specifiers(Outliner *outliner, Place place, Specifiers *specifiers);

static void outline_tagged(Outliner *outliner, Specifiers *specifiers) {
    outline_attributes(outliner, &specifiers->tag_attributes);
    if (peek(outliner) == TOKEN_IDENTIFIER) {
        specifiers->name = outliner->next++;
    }
    if (specifiers->base == TOKEN_ENUM && peek(outliner) == TOKEN_COLON &&
        starts_specifiers(outliner, 1, PLACE_TYPE_NAME)) {
        Specifiers *underlying = arena_new(outliner->arena, Specifiers);
        outliner->next++;
        nest(outliner);
        read_specifiers(outliner, PLACE_TYPE_NAME, underlying);
        unnest(outliner);
        specifiers->underlying = underlying;
    }
    bool has_body = skip_if(outliner, TOKEN_OPEN_BRACE);
    if (!has_body && !specifiers->name) {
        expected(outliner, "a tag or `{`");
    }
    if (specifiers->name && (has_body || peek(outliner) == TOKEN_SEMICOLON)) {
        names_note(outliner, specifiers->name);
    }
    if (has_body) {
        uint32_t mark = fragment_open(outliner);
        (specifiers->base == TOKEN_ENUM ? outline_enumerators : outline_members)(outliner);
        skip(outliner, TOKEN_CLOSE_BRACE);
        specifiers->body = fragment_close(outliner, mark);
        outline_attributes(outliner, &specifiers->tag_attributes);
    }
}

static bool takes_typedef_name(const Outliner *outliner, Place place,
                               const Specifiers *specifiers) {
    uint32_t modifiers = SPECIFIER_FLAG(TOKEN_SIGNED) | SPECIFIER_FLAG(TOKEN_UNSIGNED) |
                         SPECIFIER_FLAG(TOKEN_SHORT) | SPECIFIER_FLAG(TOKEN_LONG);
    if (specifiers->base != TOKEN_END || (specifiers->flags & modifiers)) {
        return false;
    }
    return starts_specifiers(outliner, 0, place);
}

// A macro of a missing header, such as `API` in `API int f(void)`.
static bool is_unknown_decoration(const Outliner *outliner) {
    if (!outliner->guess_types || peek(outliner) != TOKEN_IDENTIFIER ||
        name_class(outliner, outliner->next) != NAME_UNDECLARED) {
        return false;
    }
    uint32_t distance = 1;
    while (peek_at(outliner, distance) == TOKEN_CONST ||
           peek_at(outliner, distance) == TOKEN_VOLATILE) {
        distance++;
    }
    TokenKind next = peek_at(outliner, distance);
    TokenKind after = peek_at(outliner, distance + 1);
    return next == TOKEN_IDENTIFIER
               ? name_class(outliner, outliner->next + distance) == NAME_TYPE ||
                     after == TOKEN_STAR || after == TOKEN_IDENTIFIER
               : token_is_specifier(next) && next != TOKEN_ATTRIBUTE;
}

static void read_base(Outliner *outliner, Specifiers *specifiers) {
    TokenKind kind = peek(outliner);
    if (specifiers->base != TOKEN_END) {
        expected(outliner, "a name or `;`");
    }
    specifiers->base = kind;
    specifiers->base_token = outliner->next++;
    if (kind == TOKEN_IDENTIFIER) {
        specifiers->name = specifiers->base_token;
        outliner->classes[outliner->stream->tokens.items[specifiers->name].name] = NAME_TYPE;
    } else if (kind == TOKEN_STRUCT || kind == TOKEN_UNION || kind == TOKEN_ENUM) {
        outline_tagged(outliner, specifiers);
    } else if (kind == TOKEN_TYPEOF || kind == TOKEN_TYPEOF_UNQUALIFIED || kind == TOKEN_ATOMIC) {
        specifiers->body = outline_operand(outliner);
    }
}

static void read_specifiers(Outliner *outliner, Place place, Specifiers *specifiers) {
    for (;;) {
        TokenKind kind = peek(outliner);
        bool is_atomic_type = kind == TOKEN_ATOMIC && peek_at(outliner, 1) == TOKEN_OPEN_PAREN;
        if (starts_attribute(outliner)) {
            outline_attributes(outliner, &specifiers->attributes);
        } else if (token_is_specifier(kind) && kind <= TOKEN_COMPLEX && !is_atomic_type) {
            specifiers->flags |= SPECIFIER_FLAG(kind);
            specifiers->longs += kind == TOKEN_LONG;
            outliner->next++;
        } else if (is_unknown_decoration(outliner)) {
            outliner->next++;
        } else if (token_is_specifier(kind) || takes_typedef_name(outliner, place, specifiers)) {
            read_base(outliner, specifiers);
        } else {
            return;
        }
    }
}

const Specifiers *outline_specifiers(Outliner *outliner, Place place) {
    Specifiers *specifiers = arena_new(outliner->arena, Specifiers);
    uint32_t first = outliner->next;
    read_specifiers(outliner, place, specifiers);
    if (specifiers->base == TOKEN_END && peek(outliner) == TOKEN_IDENTIFIER &&
        peek_at(outliner, 1) == TOKEN_IDENTIFIER) {
        give_up(&outliner->failure, outliner->next, "unknown type name `%s`",
                token_name(outliner->stream, outliner->next));
    }
    Piece *piece = put(outliner, "int");
    piece->token = outliner->next > first ? first : 0;
    piece->specifiers = specifiers;
    return specifiers;
}
