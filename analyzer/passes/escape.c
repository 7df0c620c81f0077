#include "analyzer/passes/escape.h"

typedef struct {
    Arena *arena;
    bool *escapes;
    Vec(const Object *) pending;
    IndexVec *views; // By object.
} Marker;

static void mark(Marker *marker, const Object *object) {
    if (!marker->escapes[object->index] && object_is_memory(object)) {
        marker->escapes[object->index] = true;
        vec_push(marker->arena, &marker->pending, object);
    }
}

static void mark_all(Marker *marker, const Pointers *pointers) {
    for (uint32_t i = 0; i < pointers->count; i++) {
        mark(marker, pointers->targets[i]->object);
    }
}

const bool *escape_compute(Arena *arena, const PointsTo *points_to) {
    const Memory *memory = points_to->memory;
    Marker marker = {arena, arena_array(arena, bool, memory->objects.count),
                     .views = arena_array(arena, IndexVec, memory->objects.count)};
    vec_each(object, &memory->objects) {
        if ((*object)->storage) {
            vec_push(arena, &marker.views[(*object)->storage->index], (*object)->index);
        }
    }
    vec_each(object, &memory->objects) {
        bool is_static = (*object)->kind == OBJECT_GLOBAL || (*object)->kind == OBJECT_LIBRARY;
        if ((is_static && !(*object)->is_thread_local) ||
            inclusion_has_lost(points_to->solver, *object)) {
            mark(&marker, *object);
        }
        const Event *spawn = (*object)->kind == OBJECT_HANDLE ? (*object)->term->producer : NULL;
        if (spawn && spawn->arguments.count) {
            mark_all(&marker,
                     points_to_value(points_to, (*object)->instance, spawn->arguments.items[0]));
        }
    }
    while (marker.pending.count) {
        const Object *object = vec_pop(&marker.pending);
        mark_all(&marker, inclusion_contents(points_to->solver, object));
        vec_each(view, &marker.views[object->index]) {
            mark(&marker, memory->objects.items[*view]);
        }
    }
    return marker.escapes;
}

void escape_dump(const bool *escapes, const Memory *memory, FILE *out) {
    Arena *scratch = arena_create();
    vec_each(object, &memory->objects) {
        if (object_is_memory(*object) && (*object)->kind != OBJECT_LIBRARY) {
            fprintf(out, "%s %s\n", object_name(scratch, *object),
                    escapes[(*object)->index] ? "escapes" : "stays in one thread");
        }
    }
    arena_destroy(scratch);
}
