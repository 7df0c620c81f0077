// The syntax tree, which tree-sitter builds from the pieces of the token pass.
#pragma once

#include "analyzer/front/failure.h"
#include "analyzer/front/syntax/outline.h"

// Each comment gives the children. Parentheses leave no node, nor do lists of arguments.
typedef enum {
    NODE_NONE,
    // Expressions. The piece is the operator, which its real token names.
    NODE_LEAF,        // A name or a literal; with token 0, a part that was left out.
    NODE_PREFIX,      // operand
    NODE_BINARY,      // left, right; assignments and the comma too
    NODE_CONDITIONAL, // condition, then, else
    NODE_MEMBER,      // object, name; `++` and `--` after an operand too
    NODE_SUBSCRIPT,   // array, index
    NODE_CALL,        // callee, arguments...
    NODE_CAST,        // type name, operand
    NODE_LITERAL,     // type name, list
    // Initialisers.
    NODE_LIST,             // items...
    NODE_DESIGNATED,       // designators..., value
    NODE_FIELD_DESIGNATOR, // name
    NODE_INDEX_DESIGNATOR, // index, or first and last
    // Declarations. A declarator is one of the next three, or the NODE_LEAF of its name.
    NODE_POINTER,  // declarator, if any
    NODE_ARRAY,    // declarator if the piece is not the node's first, length if any
    NODE_FUNCTION, // declarator if the piece is not the node's first, parameters...
    NODE_SPECIFIERS,
    NODE_ELLIPSIS,
    NODE_TYPE_NAME,   // specifiers, declarator if any
    NODE_DECLARATION, // specifiers, declarators...; a parameter too
    NODE_INITIALIZED, // declarator, initialiser
    NODE_DEFINITION,  // specifiers, declarator, block
    // Statements.
    NODE_BLOCK,      // items...
    NODE_EXPRESSION, // expression, if any
    NODE_IF,         // condition, then, else if any
    NODE_WHILE,      // condition, body
    NODE_DO,         // body, condition
    NODE_FOR,        // start, condition, step, body
    NODE_SWITCH,     // value, body
    NODE_CASE,       // value unless it is `default`, items up to the next case...
    NODE_LABELED,    // name, the empty statement that the token pass puts after it
    NODE_JUMP,       // label or value, if any
} NodeKind;

typedef struct Node Node;

struct Node {
    NodeKind kind;
    uint32_t count;
    const Node *const *children;
    const Piece *piece; // Its first piece that belongs to no child.
    bool starts_with_child;
    TokenRange range; // With the parentheses of its children, but not its own. May be empty: 0.
};

typedef struct Parser Parser;

// Release it with parser_destroy. NULL if the installed tree-sitter can't use the grammar.
Parser *parser_create(Arena *arena);
void parser_destroy(Parser *parser);
// Sets the block of each fragment, in `arena`, and returns the last.
const Node *parse_external(Parser *parser, Arena *arena, const TokenStream *stream,
                           const External *external, Failure *failure);

static inline bool node_is_absent(const Node *node) {
    return node->kind == NODE_LEAF && node->piece->token == 0;
}

// Whether the node is a type name that stands where an expression could.
static inline bool node_is_type(const Node *node) {
    return node->kind == NODE_CAST && node_is_absent(node->children[1]);
}
