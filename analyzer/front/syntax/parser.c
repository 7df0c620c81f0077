#include "analyzer/front/syntax/parser.h"

#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

#include "analyzer/front/limits.h"
#include "base/text.h"

const TSLanguage *tree_sitter_c(void);

// What becomes of a grammar symbol that is no NodeKind.
enum {
    SYMBOL_PUNCTUATION = NODE_NONE,
    SYMBOL_SPLICED = NODE_JUMP + 1, // Its children stand in its place.
    SYMBOL_FOREIGN,                 // The token pass never writes it.
};

static const struct {
    const char *name;
    uint8_t kind;
} symbols[] = {
    {"identifier", NODE_LEAF},
    {"field_identifier", NODE_LEAF},
    {"statement_identifier", NODE_LEAF},
    {"number_literal", NODE_LEAF},
    {"pointer_expression", NODE_PREFIX},
    {"binary_expression", NODE_BINARY},
    {"assignment_expression", NODE_BINARY},
    {"comma_expression", NODE_BINARY},
    {"conditional_expression", NODE_CONDITIONAL},
    {"field_expression", NODE_MEMBER},
    {"subscript_expression", NODE_SUBSCRIPT},
    {"call_expression", NODE_CALL},
    {"cast_expression", NODE_CAST},
    {"compound_literal_expression", NODE_LITERAL},
    {"initializer_list", NODE_LIST},
    {"initializer_pair", NODE_DESIGNATED},
    {"field_designator", NODE_FIELD_DESIGNATOR},
    {"subscript_designator", NODE_INDEX_DESIGNATOR},
    {"subscript_range_designator", NODE_INDEX_DESIGNATOR},
    {"pointer_declarator", NODE_POINTER},
    {"abstract_pointer_declarator", NODE_POINTER},
    {"array_declarator", NODE_ARRAY},
    {"abstract_array_declarator", NODE_ARRAY},
    {"function_declarator", NODE_FUNCTION},
    {"abstract_function_declarator", NODE_FUNCTION},
    {"primitive_type", NODE_SPECIFIERS},
    {"variadic_parameter", NODE_ELLIPSIS},
    {"type_descriptor", NODE_TYPE_NAME},
    {"declaration", NODE_DECLARATION},
    {"parameter_declaration", NODE_DECLARATION},
    {"init_declarator", NODE_INITIALIZED},
    {"function_definition", NODE_DEFINITION},
    {"compound_statement", NODE_BLOCK},
    {"expression_statement", NODE_EXPRESSION},
    {"if_statement", NODE_IF},
    {"while_statement", NODE_WHILE},
    {"do_statement", NODE_DO},
    {"for_statement", NODE_FOR},
    {"switch_statement", NODE_SWITCH},
    {"case_statement", NODE_CASE},
    {"labeled_statement", NODE_LABELED},
    {"break_statement", NODE_JUMP},
    {"continue_statement", NODE_JUMP},
    {"goto_statement", NODE_JUMP},
    {"return_statement", NODE_JUMP},
    {"parenthesized_expression", SYMBOL_SPLICED},
    {"parenthesized_declarator", SYMBOL_SPLICED},
    {"abstract_parenthesized_declarator", SYMBOL_SPLICED},
    {"argument_list", SYMBOL_SPLICED},
    {"parameter_list", SYMBOL_SPLICED},
    {"else_clause", SYMBOL_SPLICED},
    {"translation_unit", SYMBOL_SPLICED},
};

struct Parser {
    Arena *arena;
    TSParser *parser;
    uint8_t *kinds; // For each grammar symbol.
    uint32_t symbol_count;
    Text text;
    Vec(const Piece *) piece_at; // For each offset of the text at which a piece starts.
    Vec(const Node *) open_children;
};

typedef struct {
    Parser *parser;
    Arena *arena;
    const TokenStream *stream;
    TSTreeCursor cursor;
    uint32_t last_token;
    const char *fault;
} Converter;

Parser *parser_create(Arena *arena) {
    const TSLanguage *language = tree_sitter_c();
    Parser *parser = arena_new(arena, Parser);
    *parser = (Parser){.arena = arena, .parser = ts_parser_new(), .text.arena = arena};
    if (!ts_parser_set_language(parser->parser, language)) {
        parser_destroy(parser);
        return NULL;
    }
    parser->symbol_count = ts_language_symbol_count(language);
    parser->kinds = arena_array(arena, uint8_t, parser->symbol_count);
    for (uint32_t symbol = 0; symbol < parser->symbol_count; symbol++) {
        bool is_named = ts_language_symbol_type(language, symbol) == TSSymbolTypeRegular;
        parser->kinds[symbol] = is_named ? SYMBOL_FOREIGN : SYMBOL_PUNCTUATION;
        for (size_t i = 0; is_named && i < COUNT_OF(symbols); i++) {
            if (strcmp(symbols[i].name, ts_language_symbol_name(language, symbol)) == 0) {
                parser->kinds[symbol] = symbols[i].kind;
            }
        }
    }
    return parser;
}

void parser_destroy(Parser *parser) {
    ts_parser_delete(parser->parser);
}

static void write_text(Parser *parser, const External *external) {
    parser->text.length = 0;
    vec_each(fragment, &external->fragments) {
        for (uint32_t i = 0; i < (*fragment)->count; i++) {
            const Piece *piece = &(*fragment)->pieces[i];
            vec_reserve(parser->arena, &parser->piece_at, parser->text.length + 1);
            parser->piece_at.items[parser->text.length] = piece;
            text_add(&parser->text, piece->text);
            text_add_char(&parser->text, ' ');
        }
    }
}

static void widen(TokenRange *range, TokenRange part) {
    if (part.first) {
        range->first = range->first ? range->first : part.first;
        range->last = part.last;
    }
}

static void add_piece(Converter *converter, TSNode leaf, Node *node) {
    const Piece *piece = converter->parser->piece_at.items[ts_node_start_byte(leaf)];
    bool is_string = token_kind(converter->stream, piece->token) == TOKEN_STRING;
    node->piece = node->piece ? node->piece : piece;
    widen(&node->range, (TokenRange){piece->token, is_string ? piece->last_token : piece->token});
    converter->last_token = piece->token ? piece->token : converter->last_token;
}

// Gives each further number of a run its own leaf.
static void add_rest_of_run(Converter *converter, const Piece *run, Node *list) {
    if (token_kind(converter->stream, run->token) != TOKEN_NUMBER) {
        return;
    }
    for (uint32_t token = run->token + 2; token <= run->last_token; token += 2) {
        Piece *piece = arena_new(converter->arena, Piece);
        Node *leaf = arena_new(converter->arena, Node);
        *piece = (Piece){.text = run->text, .token = token};
        *leaf = (Node){.kind = NODE_LEAF, .piece = piece, .range = {token, token}};
        vec_push(converter->parser->arena, &converter->parser->open_children, leaf);
        widen(&list->range, leaf->range);
    }
}

static void convert(Converter *converter, Node *parent, unsigned depth);

static void convert_children(Converter *converter, Node *node, unsigned depth) {
    if (ts_tree_cursor_goto_first_child(&converter->cursor)) {
        do {
            convert(converter, node, depth + 1);
        } while (!converter->fault && ts_tree_cursor_goto_next_sibling(&converter->cursor));
        ts_tree_cursor_goto_parent(&converter->cursor);
    }
}

// An abstract declarator in parentheses is a child, though its parenthesis comes first.
static void convert_spliced(Converter *converter, Node *parent, unsigned depth, bool is_list) {
    Node holder = {0};
    convert_children(converter, is_list ? parent : &holder, depth);
    if (!is_list) {
        parent->starts_with_child |= !parent->piece;
        widen(&parent->range, holder.range);
    }
}

// Adds what stands at the cursor to `parent`.
static void convert(Converter *converter, Node *parent, unsigned depth) {
    Parser *parser = converter->parser;
    TSNode current = ts_tree_cursor_current_node(&converter->cursor);
    TSSymbol symbol = ts_node_symbol(current);
    uint8_t kind = symbol < parser->symbol_count ? parser->kinds[symbol] : SYMBOL_FOREIGN;
    if (depth > MOST_TREE_DEPTH) {
        converter->fault =
            arena_printf(converter->arena, "it chains more than %d operators", MOST_TREE_DEPTH);
    } else if (kind == SYMBOL_FOREIGN || ts_node_is_missing(current)) {
        converter->fault = "it is not valid C";
    } else if (kind == SYMBOL_PUNCTUATION) {
        add_piece(converter, current, parent);
    } else if (kind == SYMBOL_SPLICED) {
        convert_spliced(converter, parent, depth,
                        strcmp(ts_node_type(current), "parameter_list") == 0);
    } else {
        Node *node = arena_new(converter->arena, Node);
        uint32_t mark = parser->open_children.count;
        node->kind = kind;
        if (kind == NODE_LEAF || kind == NODE_SPECIFIERS || kind == NODE_ELLIPSIS) {
            add_piece(converter, current, node);
        } else {
            convert_children(converter, node, depth);
            node->count = parser->open_children.count - mark;
            node->children = arena_copy(converter->arena, parser->open_children.items + mark,
                                        node->count * sizeof(Node *));
            parser->open_children.count = mark;
        }
        vec_push(parser->arena, &parser->open_children, node);
        parent->starts_with_child |= !parent->piece;
        widen(&parent->range, node->range);
        if (kind == NODE_LEAF) {
            add_rest_of_run(converter, node->piece, parent);
        }
    }
}

const Node *parse_external(Parser *parser, Arena *arena, const TokenStream *stream,
                           const External *external, Failure *failure) {
    write_text(parser, external);
    TSTree *tree = ts_parser_parse_string(parser->parser, NULL, parser->text.data,
                                          (uint32_t)parser->text.length);
    TSNode root = ts_tree_root_node(tree);
    Converter converter = {
        .parser = parser,
        .arena = arena,
        .stream = stream,
        .cursor = ts_tree_cursor_new(root),
        .last_token = external->range.first,
    };
    Node unit = {0};
    parser->open_children.count = 0;
    vec_reserve(parser->arena, &parser->open_children, 1);
    convert(&converter, &unit, 0);
    bool is_whole =
        !ts_node_has_error(root) && parser->open_children.count == external->fragments.count;
    ts_tree_cursor_delete(&converter.cursor);
    ts_tree_delete(tree);
    if (converter.fault || !is_whole) {
        give_up(failure, converter.last_token, "%s",
                converter.fault ? converter.fault : "it is not valid C");
    }
    for (uint32_t i = 0; i < external->fragments.count; i++) {
        external->fragments.items[i]->block = parser->open_children.items[i];
    }
    return vec_last(&parser->open_children);
}
