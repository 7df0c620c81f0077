#include "witness/predict/slice.h"

enum {
    NEARBY_WRITES = 32, // On each side of a read, in which to look for its value.
    EQUAL_WRITES = 3,
};

typedef struct {
    Arena *arena;
    Slice *slice;
    IndexVec pending;
    bool is_wide;
} Cone;

// Whether the node is a target, or can only run after one.
static bool needs_a_target(const Slice *slice, uint32_t index) {
    for (uint32_t i = 0; i < slice->goal.count; i++) {
        uint32_t target = slice->goal.targets[i];
        if (index == target || model_precedes(slice->model, target, index)) {
            return true;
        }
    }
    return false;
}

// Returns whether the node can be in the cone.
static bool take(Cone *cone, uint32_t index) {
    Slice *slice = cone->slice;
    if (index == NONE || slice_has(slice, index) || needs_a_target(slice, index)) {
        return slice_has(slice, index);
    }
    const Node *node = &slice->model->nodes.items[index];
    for (uint32_t *reach = &slice->reach[node->thread]; *reach <= node->position; ++*reach) {
        vec_push(cone->arena, &cone->pending, slice->model->threads[node->thread].items[*reach]);
    }
    return true;
}

static void take_writers(Cone *cone, const Use *read) {
    const Model *model = cone->slice->model;
    const Value *value = &model->values.items[read->seen];
    bool has_own = read->writer == NONE || take(cone, model->uses.items[read->writer].node);
    if (has_own && !value->has_many_threads && value->first_writer != NONE) {
        return;
    }
    const Cell *cell = &model->cells.items[read->cell];
    uint32_t place = cell_first_write_from(model, cell, read->node);
    unsigned wanted = cone->is_wide ? EQUAL_WRITES : !has_own;
    for (uint32_t step = 0; step < 2 * NEARBY_WRITES; step++) {
        uint32_t at = step % 2 ? place + step / 2 : place - 1 - step / 2;
        const Use *write =
            at < cell->writes.count ? &model->uses.items[cell->writes.items[at]] : NULL;
        if (!write || write->stored != read->seen || slice_has(cone->slice, write->node) ||
            model_precedes(model, read->node, write->node)) {
            continue;
        }
        if (wanted) {
            wanted -= take(cone, write->node);
        } else if (!needs_a_target(cone->slice, write->node)) {
            cone->slice->is_whole = false;
        }
    }
}

static void close_cone(Cone *cone) {
    const Model *model = cone->slice->model;
    while (cone->pending.count) {
        const Node *node = &model->nodes.items[vec_pop(&cone->pending)];
        for (uint32_t i = 0; i < node->edge_count; i++) {
            take(cone, model->edges.items[node->first_edge + i]);
        }
        if (node->section != NONE) {
            take(cone, model->sections.items[node->section].release);
        }
        each_use(use, model, node) {
            if (use->seen != NONE) {
                take_writers(cone, use);
            }
        }
    }
}

// The trace's start stays as it ran, which also keeps what the trace does not show.
Slice slice_of_prefix(Arena *arena, const Model *model, const Goal *goal, uint32_t margin) {
    uint32_t earliest = NONE;
    for (uint32_t i = 0; i < goal->count; i++) {
        earliest = goal->targets[i] < earliest ? goal->targets[i] : earliest;
    }
    uint32_t preamble = model->trace->preamble_count;
    Slice slice = {model, *goal, arena_array(arena, uint32_t, model->thread_count),
                   .frozen_end =
                       earliest > (uint64_t)preamble + margin ? earliest - margin : preamble,
                   .is_whole = true};
    for (uint32_t thread = 0; thread < model->thread_count; thread++) {
        const IndexVec *nodes = &model->threads[thread];
        uint32_t *low = &slice.reach[thread];
        for (uint32_t high = nodes->count; *low < high;) {
            uint32_t middle = *low + (high - *low) / 2;
            if (nodes->items[middle] < slice.frozen_end) {
                *low = middle + 1;
            } else {
                high = middle;
            }
        }
    }
    return slice;
}

// The first place in `nodes` from which the order of the trace is no longer a run by itself: a read
// has lost its write, or a lock that is never released is wanted again.
static uint32_t first_trouble(Arena *arena, const Slice *slice, const IndexVec *nodes) {
    const Model *model = slice->model;
    bool *is_wanted = arena_array(arena, bool, model->lock_count);
    uint32_t trouble = nodes->count;
    for (uint32_t place = nodes->count; place--;) {
        const Node *node = &model->nodes.items[nodes->items[place]];
        each_use(use, model, node) {
            if (use->seen != NONE && use->writer != NONE &&
                !slice_has(slice, model->uses.items[use->writer].node)) {
                trouble = place;
            }
        }
        if (node->section != NONE && wire_is_acquire(node->event->kind)) {
            const Section *section = &model->sections.items[node->section];
            trouble =
                is_wanted[section->lock] && !slice_has(slice, section->release) ? place : trouble;
            is_wanted[section->lock] = true;
        }
    }
    return trouble;
}

static void freeze(Arena *arena, Slice *slice, uint32_t base, uint32_t window) {
    const Model *model = slice->model;
    IndexVec nodes = {0};
    for (uint32_t thread = 0; thread < model->thread_count; thread++) {
        const uint32_t *own = model->threads[thread].items;
        for (uint32_t i = slice->reach[thread]; i > 0 && own[i - 1] >= base; i--) {
            vec_push(arena, &nodes, own[i - 1]);
        }
    }
    vec_sort(&nodes, compare_indexes);
    uint32_t first = nodes.count > window ? nodes.count - window : 0;
    uint32_t trouble = first ? first_trouble(arena, slice, &nodes) : 0;
    if (trouble < first + window / 4) {
        uint32_t earlier = trouble > window / 4 ? trouble - window / 4 : 0;
        first = earlier < first ? earlier : first;
    }
    slice->frozen_end = first ? nodes.items[first] : base;
    slice->is_whole &= slice->frozen_end == 0;
    for (uint32_t i = first; i < nodes.count; i++) {
        vec_push(arena, &slice->open, nodes.items[i]);
    }
}

Slice slice_cut(Arena *arena, const Model *model, const Goal *goal, uint32_t window, bool is_wide) {
    Slice slice = slice_of_prefix(arena, model, goal, window / 2);
    Cone cone = {arena, &slice, .is_wide = is_wide};
    uint32_t base = slice.frozen_end;
    for (uint32_t i = 0; i < model->sections.count && model->sections.items[i].acquire < base;
         i++) {
        if (model->sections.items[i].release >= base) {
            take(&cone, model->sections.items[i].release);
        }
    }
    for (uint32_t i = 0; i < goal->count; i++) {
        take(&cone, model_previous(model, goal->targets[i]));
    }
    close_cone(&cone);
    freeze(arena, &slice, base, window);
    return slice;
}
