// The token pass over declarations, declarators and initialisers.
#include <string.h>

#include "analyzer/front/syntax/outliner.h"
#include "analyzer/ir/attributes.h"

typedef struct {
    Place place;
    uint32_t name; // A token, or 0.
    DeclaratorExtras *extras;
    bool is_derived;  // The name's own type is settled: what follows derives from further out.
    bool is_function; // The name is a function's, and `parameters` are the names of its parameters.
    IndexVec parameters;
} Declarator;

static void outline_declarator(Outliner *outliner, Declarator *declarator);

static Declarator start_declarator(Outliner *outliner, Place place) {
    return (Declarator){.place = place, .extras = arena_new(outliner->arena, DeclaratorExtras)};
}

static uint32_t outline_parameter(Outliner *outliner) {
    if (!starts_attribute(outliner) && !starts_specifiers(outliner, 0, PLACE_PARAMETER)) {
        expected(outliner, "a parameter's type");
    }
    outline_specifiers(outliner, PLACE_PARAMETER);
    Declarator declarator = start_declarator(outliner, PLACE_PARAMETER);
    outline_declarator(outliner, &declarator);
    outline_attributes(outliner, &declarator.extras->attributes);
    if (declarator.name) {
        names_declare(outliner, declarator.name, NAME_ORDINARY);
    }
    return declarator.name;
}

static bool starts_name_list(const Outliner *outliner) {
    if (peek(outliner) != TOKEN_IDENTIFIER || name_class(outliner, outliner->next) == NAME_TYPE) {
        return false;
    }
    uint32_t distance = 1;
    while (peek_at(outliner, distance) == TOKEN_COMMA &&
           peek_at(outliner, distance + 1) == TOKEN_IDENTIFIER) {
        distance += 2;
    }
    return peek_at(outliner, distance) == TOKEN_CLOSE_PAREN;
}

static void outline_parameters(Outliner *outliner, Declarator *declarator) {
    IndexVec names = {0};
    take(outliner, TOKEN_OPEN_PAREN);
    uint32_t scope = names_open_scope(outliner);
    bool is_old_style = starts_name_list(outliner);
    while (peek(outliner) != TOKEN_CLOSE_PAREN && !take_if(outliner, TOKEN_ELLIPSIS)) {
        if (is_old_style) {
            put(outliner, "int");
        }
        uint32_t name =
            is_old_style ? take(outliner, TOKEN_IDENTIFIER)->token : outline_parameter(outliner);
        if (name) {
            vec_push(outliner->arena, &names, name);
        }
        if (!take_if(outliner, TOKEN_COMMA)) {
            break;
        }
    }
    names_close_scope(outliner, scope);
    take(outliner, TOKEN_CLOSE_PAREN);
    if (!declarator->is_derived) {
        declarator->is_function = true;
        declarator->parameters = names;
        declarator->extras->is_old_style = is_old_style;
    }
}

static void outline_array_suffix(Outliner *outliner) {
    take(outliner, TOKEN_OPEN_BRACKET);
    while (peek(outliner) == TOKEN_STATIC ||
           (peek(outliner) >= TOKEN_CONST && peek(outliner) <= TOKEN_ATOMIC)) {
        outliner->next++;
    }
    if (peek(outliner) == TOKEN_STAR && peek_at(outliner, 1) == TOKEN_CLOSE_BRACKET) {
        outliner->next++;
    }
    if (peek(outliner) != TOKEN_CLOSE_BRACKET) {
        outline_assignment(outliner);
    }
    take(outliner, TOKEN_CLOSE_BRACKET);
}

static void outline_pointer(Outliner *outliner, Declarator *declarator) {
    uint32_t star = outliner->pieces.count;
    take(outliner, TOKEN_STAR);
    for (;;) {
        outline_attributes(outliner, &declarator->extras->attributes);
        if (peek(outliner) < TOKEN_CONST || peek(outliner) > TOKEN_ATOMIC) {
            return;
        }
        outliner->pieces.items[star].qualifiers |= SPECIFIER_FLAG(peek(outliner));
        outliner->next++;
    }
}

// Where the name may be left out, a parenthesis may open a list of parameters instead.
static bool starts_inner_declarator(const Outliner *outliner, Place place) {
    if (peek(outliner) != TOKEN_OPEN_PAREN) {
        return false;
    }
    TokenKind next = peek_at(outliner, 1);
    return place < PLACE_PARAMETER || next == TOKEN_STAR || next == TOKEN_OPEN_PAREN ||
           next == TOKEN_OPEN_BRACKET || next == TOKEN_ATTRIBUTE ||
           (next == TOKEN_IDENTIFIER && name_class(outliner, outliner->next + 1) != NAME_TYPE);
}

static void outline_declared_name(Outliner *outliner, Declarator *declarator) {
    if (declarator->place == PLACE_TYPE_NAME) {
        return;
    }
    bool is_left_out = declarator->place == PLACE_PARAMETER
                           ? peek(outliner) != TOKEN_IDENTIFIER
                           : declarator->place == PLACE_MEMBER && peek(outliner) == TOKEN_COLON;
    Piece *piece = is_left_out ? put(outliner, "x") : take(outliner, TOKEN_IDENTIFIER);
    piece->extras = declarator->extras;
    declarator->name = piece->token;
    if (declarator->place == PLACE_FILE) {
        outliner->external.name = declarator->name;
    }
}

// Only a pointer needs its parentheses. In others the grammar could see a list of parameters.
static void outline_inner_declarator(Outliner *outliner, Declarator *declarator) {
    uint32_t open = outliner->pieces.count;
    take(outliner, TOKEN_OPEN_PAREN);
    outline_declarator(outliner, declarator);
    Piece *close = take(outliner, TOKEN_CLOSE_PAREN);
    if (outliner->pieces.items[open + 1].text[0] != '*') {
        outliner->pieces.items[open].text = close->text = "";
    }
}

static void outline_declarator(Outliner *outliner, Declarator *declarator) {
    nest(outliner);
    outline_attributes(outliner, &declarator->extras->attributes);
    bool is_pointer = peek(outliner) == TOKEN_STAR;
    while (peek(outliner) == TOKEN_STAR) {
        outline_pointer(outliner, declarator);
    }
    if (starts_inner_declarator(outliner, declarator->place)) {
        outline_inner_declarator(outliner, declarator);
    } else {
        outline_declared_name(outliner, declarator);
    }
    for (;; declarator->is_derived = true) {
        if (peek(outliner) == TOKEN_OPEN_PAREN) {
            outline_parameters(outliner, declarator);
        } else if (peek(outliner) == TOKEN_OPEN_BRACKET && !starts_attribute(outliner)) {
            outline_array_suffix(outliner);
        } else {
            break;
        }
    }
    declarator->is_derived |= is_pointer;
    unnest(outliner);
}

void outline_type_name(Outliner *outliner) {
    outline_specifiers(outliner, PLACE_TYPE_NAME);
    Declarator declarator = start_declarator(outliner, PLACE_TYPE_NAME);
    outline_declarator(outliner, &declarator);
}

static void outline_designators(Outliner *outliner) {
    if (peek(outliner) == TOKEN_IDENTIFIER && peek_at(outliner, 1) == TOKEN_COLON) {
        put(outliner, "."); // GNU's old `name: value`.
        take(outliner, TOKEN_IDENTIFIER);
        take_as(outliner, "=");
        return;
    }
    uint32_t first = outliner->next;
    for (;;) {
        if (take_if(outliner, TOKEN_DOT)) {
            take(outliner, TOKEN_IDENTIFIER);
        } else if (take_if(outliner, TOKEN_OPEN_BRACKET)) {
            outline_assignment(outliner);
            if (take_if(outliner, TOKEN_ELLIPSIS)) {
                outline_assignment(outliner);
            }
            take(outliner, TOKEN_CLOSE_BRACKET);
        } else {
            break;
        }
    }
    if (outliner->next > first && !take_if(outliner, TOKEN_ASSIGN)) {
        put(outliner, "=");
    }
}

// Tables of numbers can be huge and have no structure, so a run of them is one piece.
static bool outline_numbers(Outliner *outliner) {
    uint32_t length = 0;
    while (peek_at(outliner, length) == TOKEN_NUMBER &&
           peek_at(outliner, length + 1) == TOKEN_COMMA) {
        length += 2;
    }
    if (length > 0) {
        Piece *piece = take_as(outliner, "0");
        piece->last_token = piece->token + length - 2;
        outliner->next = piece->last_token + 1;
    }
    return length > 0;
}

void outline_initializer(Outliner *outliner) {
    if (!take_if(outliner, TOKEN_OPEN_BRACE)) {
        outline_assignment(outliner);
        return;
    }
    nest(outliner);
    while (peek(outliner) != TOKEN_CLOSE_BRACE) {
        if (!outline_numbers(outliner)) {
            outline_designators(outliner);
            outline_initializer(outliner);
        }
        if (!take_if(outliner, TOKEN_COMMA)) {
            break;
        }
    }
    unnest(outliner);
    take(outliner, TOKEN_CLOSE_BRACE);
}

static void outline_declarator_ending(Outliner *outliner, const Declarator *declarator) {
    DeclaratorExtras *extras = declarator->extras;
    outline_attributes(outliner, &extras->attributes);
    if (skip_if(outliner, TOKEN_ASM)) {
        extras->asm_label.first = outliner->next + 1;
        skip_brackets(outliner);
        extras->asm_label.last = outliner->next - 2;
    }
    if (declarator->place == PLACE_MEMBER && peek(outliner) == TOKEN_COLON) {
        take_as(outliner, "=");
        outline_assignment(outliner);
    }
    outline_attributes(outliner, &extras->attributes);
}

static void outline_function_body(Outliner *outliner, const Declarator *declarator) {
    outliner->external.is_function = true;
    uint32_t scope = names_open_scope(outliner);
    vec_each(parameter, &declarator->parameters) {
        names_declare(outliner, *parameter, NAME_ORDINARY);
    }
    if (peek(outliner) != TOKEN_OPEN_BRACE) {
        uint32_t mark = fragment_open(outliner);
        while (starts_specifiers(outliner, 0, PLACE_PARAMETER)) {
            outline_declaration(outliner, PLACE_BLOCK);
        }
        declarator->extras->old_style_declarations = fragment_close(outliner, mark);
    }
    outline_block(outliner);
    names_close_scope(outliner, scope);
}

static bool has_attribute_that_keeps(const Outliner *outliner, const AttributeSyntax *attribute) {
    static const char *const keeping[] = {"constructor", "destructor", "alias"};
    for (; attribute; attribute = attribute->next) {
        // The unit that defines the name may never see this declaration.
        if (!token_is_system(outliner->stream, attribute->name) &&
            attribute_is_annotation(token_name(outliner->stream, attribute->name))) {
            return true;
        }
        for (size_t i = 0; i < COUNT_OF(keeping); i++) {
            if (strstr(token_name(outliner->stream, attribute->name), keeping[i])) {
                return true;
            }
        }
    }
    return false;
}

static bool is_exported(const Outliner *outliner, const Specifiers *specifiers,
                        const Declarator *declarator, bool has_body) {
    if (has_attribute_that_keeps(outliner, specifiers->attributes) ||
        has_attribute_that_keeps(outliner, declarator->extras->attributes)) {
        return true;
    }
    if (specifiers->flags & (SPECIFIER_FLAG(TOKEN_STATIC) | SPECIFIER_FLAG(TOKEN_TYPEDEF))) {
        return false;
    }
    if (declarator->is_function) {
        return has_body && !(specifiers->flags & SPECIFIER_FLAG(TOKEN_INLINE));
    }
    return peek(outliner) == TOKEN_ASSIGN || !(specifiers->flags & SPECIFIER_FLAG(TOKEN_EXTERN));
}

// Returns whether it was a function's definition, which ends the declaration.
static bool outline_init_declarator(Outliner *outliner, Place place, const Specifiers *specifiers) {
    Declarator declarator = start_declarator(outliner, place);
    outline_declarator(outliner, &declarator);
    outline_declarator_ending(outliner, &declarator);
    if (place == PLACE_MEMBER) {
        return false;
    }
    bool is_typedef = specifiers->flags & SPECIFIER_FLAG(TOKEN_TYPEDEF);
    names_declare(outliner, declarator.name, is_typedef ? NAME_TYPE : NAME_ORDINARY);
    bool has_body =
        declarator.is_function &&
        (peek(outliner) == TOKEN_OPEN_BRACE ||
         (declarator.extras->is_old_style && starts_specifiers(outliner, 0, PLACE_PARAMETER)));
    if (place == PLACE_FILE) {
        outliner->external.is_exported |= is_exported(outliner, specifiers, &declarator, has_body);
    }
    if (has_body) {
        outline_function_body(outliner, &declarator);
    } else if (take_if(outliner, TOKEN_ASSIGN)) {
        outline_initializer(outliner);
    }
    return has_body;
}

void outline_declaration(Outliner *outliner, Place place) {
    if (skip_if(outliner, TOKEN_STATIC_ASSERT)) {
        skip_brackets(outliner);
        skip(outliner, TOKEN_SEMICOLON);
        return;
    }
    const Specifiers *specifiers = outline_specifiers(outliner, place);
    if (peek(outliner) == TOKEN_SEMICOLON) {
        put(outliner, "x");
    } else {
        do {
            if (outline_init_declarator(outliner, place, specifiers)) {
                return;
            }
        } while (take_if(outliner, TOKEN_COMMA));
    }
    if (place == PLACE_MEMBER && peek(outliner) == TOKEN_CLOSE_BRACE) {
        put(outliner, ";");
    } else {
        take(outliner, TOKEN_SEMICOLON);
    }
}
