#include "witness/predict/tidy.h"

#include "base/hash.h"

typedef struct {
    Arena *arena;
    const Model *model;
    uint32_t *needed; // For each thread, how many of its nodes.
    bool grew;
} Needs;

static bool is_needed(const Needs *needs, uint32_t index) {
    const Node *node = &needs->model->nodes.items[index];
    return node->position < needs->needed[node->thread];
}

static void mark_needed(Needs *needs, uint32_t index) {
    if (index != NONE && !is_needed(needs, index)) {
        const Node *node = &needs->model->nodes.items[index];
        needs->needed[node->thread] = node->position + 1;
        needs->grew = true;
    }
}

// Goes backwards, so that a write knows whether a needed read comes before the next write, and a
// release whether its lock is taken again.
static void mark_dependencies(Needs *needs, const Slice *slice, const IndexVec *order) {
    const Model *model = needs->model;
    IntMap is_read = {0};
    IntMap is_taken = {0};
    for (uint32_t place = order->count; place--;) {
        uint32_t index = order->items[place];
        const Node *node = &model->nodes.items[index];
        const Section *section =
            node->section == NONE ? NULL : &model->sections.items[node->section];
        if (section && section->release == index && int_map_get(&is_taken, section->lock, NULL) &&
            (is_needed(needs, section->acquire) || slice_is_frozen(slice, section->acquire))) {
            mark_needed(needs, index);
        }
        each_use(use, model, node) {
            uint32_t awaited = 0;
            if (use->stored != NONE && int_map_get(&is_read, use->cell, &awaited) && awaited) {
                mark_needed(needs, index);
                int_map_put(needs->arena, &is_read, use->cell, false);
            }
        }
        if (!is_needed(needs, index)) {
            continue;
        }
        for (uint32_t i = 0; i < node->edge_count; i++) {
            mark_needed(needs, model->edges.items[node->first_edge + i]);
        }
        if (section && section->acquire == index) {
            int_map_put(needs->arena, &is_taken, section->lock, true);
        }
        each_use(use, model, node) {
            if (use->seen != NONE) {
                int_map_put(needs->arena, &is_read, use->cell, true);
            }
        }
    }
}

static IndexVec keep_needed(Arena *arena, const Slice *slice, const IndexVec *order) {
    Needs needs = {arena, slice->model, arena_array(arena, uint32_t, slice->model->thread_count)};
    for (uint32_t i = 0; i < slice->goal.count; i++) {
        mark_needed(&needs, model_previous(slice->model, slice->goal.targets[i]));
    }
    while (needs.grew) {
        needs.grew = false;
        mark_dependencies(&needs, slice, order);
    }
    IndexVec kept = {0};
    vec_each(index, order) {
        if (is_needed(&needs, *index)) {
            vec_push(arena, &kept, *index);
        }
    }
    return kept;
}

// Who has touched a cell or a synchronisation object, as places in the order.
typedef struct {
    uint32_t last_change;
    IndexVec readers;
} Resource;

typedef struct {
    Arena *arena;
    IntMap place_of, resource_of;
    Vec(Resource) resources;
    IndexVec *waits_for; // For each place, earlier ones that must stay before it.
} Dependencies;

static void touch(Dependencies *state, uint32_t place, uint64_t key, bool changes) {
    uint32_t index =
        int_map_get_or_put(state->arena, &state->resource_of, key, state->resources.count);
    if (index == state->resources.count) {
        vec_push(state->arena, &state->resources, (Resource){NONE});
    }
    Resource *resource = &state->resources.items[index];
    if (resource->last_change != NONE) {
        vec_push(state->arena, &state->waits_for[place], resource->last_change);
    }
    if (changes) {
        vec_append(state->arena, &state->waits_for[place], &resource->readers);
        resource->readers.count = 0;
        resource->last_change = place;
    } else {
        vec_push(state->arena, &resource->readers, place);
    }
}

static IndexVec *find_dependencies(Arena *arena, const Model *model, const IndexVec *order) {
    Dependencies state = {arena, .waits_for = arena_array(arena, IndexVec, order->count)};
    for (uint32_t place = 0; place < order->count; place++) {
        const Node *node = &model->nodes.items[order->items[place]];
        int_map_put(arena, &state.place_of, order->items[place], place);
        for (uint32_t i = 0, source = 0; i < node->edge_count; i++) {
            if (int_map_get(&state.place_of, model->edges.items[node->first_edge + i], &source)) {
                vec_push(arena, &state.waits_for[place], source);
            }
        }
        each_use(use, model, node) {
            touch(&state, place, hash_combine(1, use->cell), use->stored != NONE);
        }
        if (node->event->kind >= EVENT_LOCK && node->event->kind <= EVENT_ONCE_DONE) {
            touch(&state, place, hash_combine(2, node->event->object) ^ 1, true);
        }
    }
    return state.waits_for;
}

static bool all_done(const IndexVec *places, const bool *is_done) {
    vec_each(place, places) {
        if (!is_done[*place]) {
            return false;
        }
    }
    return true;
}

static void add_in_long_runs(Arena *arena, const Model *model, const IndexVec *order,
                             IndexVec *witness) {
    const IndexVec *waits_for = find_dependencies(arena, model, order);
    bool *is_done = arena_array(arena, bool, order->count);
    uint32_t *next_in_thread = arena_array(arena, uint32_t, order->count);
    uint32_t *later = arena_array(arena, uint32_t, model->thread_count); // A place plus 1, or 0.
    for (uint32_t place = order->count; place--;) {
        uint32_t thread = model->nodes.items[order->items[place]].thread;
        next_in_thread[place] = later[thread] - 1;
        later[thread] = place + 1;
    }
    for (uint32_t first = 0; first < order->count; first++) {
        for (uint32_t place = first;
             place != NONE && !is_done[place] && all_done(&waits_for[place], is_done);
             place = next_in_thread[place]) {
            is_done[place] = true;
            vec_push(arena, witness, order->items[place]);
        }
    }
}

static IndexVec frozen_start(Arena *arena, const Slice *slice) {
    IndexVec witness = {0};
    vec_reserve(arena, &witness, slice->frozen_end + slice->open.count);
    for (uint32_t index = 0; index < slice->frozen_end; index++) {
        if (slice_has(slice, index)) {
            vec_push(arena, &witness, index);
        }
    }
    return witness;
}

IndexVec witness_complete(Arena *arena, const Slice *slice, const IndexVec *order) {
    IndexVec witness = frozen_start(arena, slice);
    vec_append(arena, &witness, order);
    return witness;
}

IndexVec witness_tidy(Arena *arena, const Slice *slice, const IndexVec *order) {
    IndexVec witness = frozen_start(arena, slice);
    IndexVec kept = keep_needed(arena, slice, order);
    add_in_long_runs(arena, slice->model, &kept, &witness);
    return witness;
}
