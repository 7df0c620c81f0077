// The files that repairs may edit.
#include <string.h>

#include "analyzer/repair/proposer.h"
#include "base/path.h"

const Sketch *workshop_open(Workshop *workshop, const char *path) {
    FileContents text;
    vec_each(sketch, &workshop->sketches) {
        if (same_string((*sketch)->path, path)) {
            return *sketch;
        }
    }
    // The system's headers are not the user's to edit.
    if (!path || starts_with(path, "/usr/include/") || starts_with(path, "/usr/lib/") ||
        !file_read(workshop->arena, path, &text, &(Error){0})) {
        return NULL;
    }
    const Sketch *sketch = sketch_parse(workshop->arena, path, text);
    vec_push(workshop->arena, &workshop->sketches, sketch);
    return sketch;
}

void workshop_open_all(Workshop *workshop) {
    Arena *arena = workshop->arena;
    vec_each(unit, &workshop->units) {
        workshop_open(workshop, *unit);
    }
    for (uint32_t i = 0; i < workshop->sketches.count; i++) {
        const Sketch *sketch = workshop->sketches.items[i];
        ShapeVec includes = shape_find(sketch->root, "preproc_include");
        vec_each(include, &includes) {
            const char *name = shape_text(shape_field(*include, "path"));
            if (name[0] == '"') {
                name = arena_strndup(arena, name + 1, strcspn(name + 1, "\""));
                name = path_join(arena, path_directory(arena, sketch->path), name);
                workshop_open(workshop, path_resolve(arena, name));
            }
        }
    }
}

ShapeVec shared_declarators(Proposer *proposer) {
    const char *subject = proposer->finding->subject;
    const char *name = arena_strndup(proposer->arena, subject, strcspn(subject, "["));
    ShapeVec declarators = {0};
    vec_each(sketch, &proposer->workshop->sketches) {
        const Shape *declarator = global_named(*sketch, name);
        if (declarator && !starts_with(shape_text(declarator->parent), "static")) {
            vec_push(proposer->arena, &declarators, declarator);
        }
    }
    return declarators;
}
