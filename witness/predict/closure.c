#include "witness/predict/closure.h"

enum {
    LOOK_BACK = 20000 // Nodes before the first target that may be left out; earlier ones all run.
};

typedef struct {
    Arena *arena;
    Slice *slice;
    uint32_t done;    // Open nodes whose needs have been taken.
    uint32_t *latest; // For each lock, its last section in the closure, plus 1.
    bool is_stuck;
} Closure;

static void take(Closure *closure, uint32_t index) {
    Slice *slice = closure->slice;
    if (index == NONE || slice_has(slice, index)) {
        return;
    }
    if (slice_needs_a_target(slice, index)) {
        closure->is_stuck = true;
        return;
    }
    const Node *node = &slice->model->nodes.items[index];
    for (uint32_t *reach = &slice->reach[node->thread]; *reach <= node->position; ++*reach) {
        vec_push(closure->arena, &slice->open, slice->model->threads[node->thread].items[*reach]);
    }
}

// Of the sections on one lock, all but the last must end.
static void take_section(Closure *closure, uint32_t index) {
    const Section *sections = closure->slice->model->sections.items;
    uint32_t *latest = &closure->latest[sections[index].lock];
    uint32_t earlier = *latest > index ? index + 1 : *latest;
    *latest = *latest > index ? *latest : index + 1;
    if (earlier) {
        closure->is_stuck |= sections[earlier - 1].release == NONE;
        take(closure, sections[earlier - 1].release);
    }
}

static void take_needs(Closure *closure, const Node *node) {
    const Model *model = closure->slice->model;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        take(closure, model->edges.items[node->first_edge + i]);
    }
    if (node->section != NONE && wire_is_acquire(node->event->kind)) {
        take_section(closure, node->section);
    }
    each_use(use, model, node) {
        if (use->seen != NONE && use->writer != NONE) {
            take(closure, model->uses.items[use->writer].node);
        }
    }
}

bool closure_find(Arena *arena, const Model *model, const Goal *goal, Slice *slice) {
    *slice = slice_of_prefix(arena, model, goal, LOOK_BACK);
    Closure closure = {arena, slice, .latest = arena_array(arena, uint32_t, model->lock_count)};
    for (uint32_t i = 0;
         i < model->sections.count && model->sections.items[i].acquire < slice->frozen_end; i++) {
        if (model->sections.items[i].release >= slice->frozen_end) {
            take_section(&closure, i);
        }
    }
    for (uint32_t i = 0; i < goal->count; i++) {
        take(&closure, model_previous(model, goal->targets[i]));
    }
    while (closure.done < slice->open.count && !closure.is_stuck) {
        take_needs(&closure, &model->nodes.items[slice->open.items[closure.done++]]);
    }
    if (!closure.is_stuck) {
        vec_sort(&slice->open, compare_indexes);
    }
    return !closure.is_stuck;
}
