// The syntax of a file as it is written, macros and all, for editing it. It is only what the
// grammar makes of text that has not been preprocessed, so nothing may be concluded from it.
#pragma once

#include "base/file.h"
#include "core/location.h"

typedef struct Sketch Sketch;

// A named node of tree-sitter's C grammar, other than a comment.
typedef struct Shape {
    const char *kind;
    const char *field; // By which its parent knows it, or NULL.
    uint32_t start, end, line, end_line;
    bool has_error;
    const Sketch *sketch;
    const struct Shape *parent;
    Vec(const struct Shape *) children;
} Shape;

typedef Vec(const Shape *) ShapeVec;

struct Sketch {
    Arena *arena;
    const char *path;
    FileContents text;
    const Shape *root;
};

const Sketch *sketch_parse(Arena *arena, const char *path, FileContents text);

// These take NULL for a shape. `kinds` are separated by spaces.
bool shape_is(const Shape *shape, const char *kinds);
const Shape *shape_field(const Shape *shape, const char *field);
const char *shape_text(const Shape *shape);
// Itself, or the nearest around it.
const Shape *shape_around(const Shape *shape, const char *kinds);
// Itself and all within it, in the order of the text.
ShapeVec shape_find(const Shape *shape, const char *kinds);

static inline bool shape_holds(const Shape *outer, const Shape *inner) {
    return outer->sketch == inner->sketch && outer->start <= inner->start &&
           inner->end <= outer->end;
}
