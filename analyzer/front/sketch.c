#include "analyzer/front/sketch.h"

#include <tree_sitter/api.h>

#include "base/text.h"
#include "base/words.h"

enum {
    DEEPEST = 400
};

const TSLanguage *tree_sitter_c(void);

static const Shape *copy_shape(const Sketch *sketch, TSTreeCursor *cursor, const Shape *parent,
                               unsigned depth) {
    TSNode node = ts_tree_cursor_current_node(cursor);
    Shape *shape = arena_new(sketch->arena, Shape);
    *shape = (Shape){ts_node_type(node),
                     ts_tree_cursor_current_field_name(cursor),
                     ts_node_start_byte(node),
                     ts_node_end_byte(node),
                     ts_node_start_point(node).row + 1,
                     ts_node_end_point(node).row + 1,
                     ts_node_has_error(node) || depth == DEEPEST,
                     sketch,
                     parent};
    if (depth < DEEPEST && ts_tree_cursor_goto_first_child(cursor)) {
        do {
            TSNode child = ts_tree_cursor_current_node(cursor);
            if (ts_node_is_named(child) && !same_string(ts_node_type(child), "comment")) {
                const Shape *copy = copy_shape(sketch, cursor, shape, depth + 1);
                vec_push(sketch->arena, &shape->children, copy);
                shape->has_error |= copy->has_error;
            }
        } while (ts_tree_cursor_goto_next_sibling(cursor));
        ts_tree_cursor_goto_parent(cursor);
    }
    return shape;
}

const Sketch *sketch_parse(Arena *arena, const char *path, FileContents text) {
    Sketch *sketch = arena_new(arena, Sketch);
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_c());
    TSTree *tree = ts_parser_parse_string(parser, NULL, text.data, (uint32_t)text.size);
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    *sketch = (Sketch){arena, path, text};
    sketch->root = copy_shape(sketch, &cursor, NULL, 0);
    ts_tree_cursor_delete(&cursor);
    ts_tree_delete(tree);
    ts_parser_delete(parser);
    return sketch;
}

bool shape_is(const Shape *shape, const char *kinds) {
    return shape && word_is_listed(shape->kind, kinds);
}

const Shape *shape_field(const Shape *shape, const char *field) {
    for (uint32_t i = 0; shape && i < shape->children.count; i++) {
        if (same_string(shape->children.items[i]->field, field)) {
            return shape->children.items[i];
        }
    }
    return NULL;
}

const char *shape_text(const Shape *shape) {
    return shape ? arena_strndup(shape->sketch->arena, shape->sketch->text.data + shape->start,
                                 shape->end - shape->start)
                 : "";
}

const Shape *shape_around(const Shape *shape, const char *kinds) {
    while (shape && !shape_is(shape, kinds)) {
        shape = shape->parent;
    }
    return shape;
}

static void collect(const Shape *shape, const char *kinds, ShapeVec *found) {
    if (shape_is(shape, kinds)) {
        vec_push(shape->sketch->arena, found, shape);
    }
    vec_each(child, &shape->children) {
        collect(*child, kinds, found);
    }
}

ShapeVec shape_find(const Shape *shape, const char *kinds) {
    ShapeVec found = {0};
    if (shape) {
        collect(shape, kinds, &found);
    }
    return found;
}
