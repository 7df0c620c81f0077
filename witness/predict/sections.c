#include "witness/predict/sections.h"

typedef struct {
    uint32_t section;
    uint32_t depth; // Of a recursive lock.
} Hold;

typedef Vec(Hold) HoldVec;

typedef struct {
    Arena *arena, *scratch;
    Model *model;
    IntMap locks;       // Address to lock.
    Vec(HoldVec) holds; // For each lock.
    IndexVec *held;     // For each thread, as in a lockset.
    uint32_t *locksets; // For each thread.
} Sections;

static uint32_t holder_of(const Sections *state, const Hold *hold) {
    const Model *model = state->model;
    return model->nodes.items[model->sections.items[hold->section].acquire].thread;
}

static Hold *own_hold(const Sections *state, uint32_t lock, uint32_t thread) {
    vec_each(hold, &state->holds.items[lock]) {
        if (holder_of(state, hold) == thread) {
            return hold;
        }
    }
    return NULL;
}

static void toggle_held(Sections *state, uint32_t thread, const Section *section) {
    IndexVec *held = &state->held[thread];
    uint32_t entry = section->lock * 2 + section->shared;
    uint32_t kept = 0;
    vec_each(other, held) {
        if (*other != entry) {
            held->items[kept++] = *other;
        }
    }
    if (kept == held->count) {
        vec_push(state->scratch, held, entry);
        vec_sort(held, compare_indexes);
    } else {
        held->count = kept;
    }
    state->locksets[thread] = intern_bytes(state->arena, &state->model->locksets, held->items,
                                           held->count * sizeof(uint32_t));
}

static void acquire(Sections *state, uint32_t index, uint32_t lock) {
    Model *model = state->model;
    Node *node = &model->nodes.items[index];
    HoldVec *holds = &state->holds.items[lock];
    Hold *own = own_hold(state, lock, node->thread);
    if (own) {
        own->depth++;
        return;
    }
    node->section = model->sections.count;
    vec_push(state->arena, &model->sections,
             (Section){lock, index, NONE, node->event->kind == EVENT_READ_LOCK});
    vec_push(state->scratch, holds, (Hold){node->section, 1});
    toggle_held(state, node->thread, &vec_last(&model->sections));
}

static void release(Sections *state, uint32_t index, uint32_t lock) {
    Node *node = &state->model->nodes.items[index];
    HoldVec *holds = &state->holds.items[lock];
    Hold *hold = own_hold(state, lock, node->thread);
    hold = hold || !holds->count ? hold : &vec_last(holds); // Another thread's, then.
    if (!hold || --hold->depth) {
        return;
    }
    Section *section = &state->model->sections.items[hold->section];
    node->section = hold->section;
    section->release = index;
    toggle_held(state, holder_of(state, hold), section);
    *hold = vec_pop(holds);
}

static void take_node(Sections *state, uint32_t index) {
    Node *node = &state->model->nodes.items[index];
    const Event *event = node->event;
    node->lockset = state->locksets[node->thread];
    if (!wire_is_acquire(event->kind) && event->kind != EVENT_UNLOCK) {
        return;
    }
    uint32_t lock =
        int_map_get_or_put(state->scratch, &state->locks, event->object, state->holds.count);
    if (lock == state->holds.count) {
        vec_push(state->scratch, &state->holds, (HoldVec){0});
    }
    if (event->flags & FLAG_FAILED) {
        const HoldVec *holds = &state->holds.items[lock];
        node->section =
            holds->count && event->kind != EVENT_UNLOCK ? vec_last(holds).section : NONE;
    } else if (event->kind == EVENT_UNLOCK) {
        release(state, index, lock);
    } else {
        acquire(state, index, lock);
    }
}

void sections_list_users(Arena *arena, Model *model) {
    Arena *scratch = arena_create();
    IntMap user_of = {0};
    model->lock_users = arena_array(arena, LockUserVec, model->lock_count);
    for (uint32_t i = 0; i < model->sections.count; i++) {
        const Section *section = &model->sections.items[i];
        LockUserVec *users = &model->lock_users[section->lock];
        uint32_t thread = model->nodes.items[section->acquire].thread;
        uint32_t user = int_map_get_or_put(
            scratch, &user_of, pair_key(section->lock, thread * 2 + section->shared), users->count);
        if (user == users->count) {
            vec_push(arena, users, (LockUser){thread, section->shared});
        }
        vec_push(arena, &users->items[user].sections, i);
    }
    arena_destroy(scratch);
}

void sections_build(Arena *arena, Model *model) {
    Arena *scratch = arena_create();
    Sections state = {arena, scratch, model,
                      .held = arena_array(scratch, IndexVec, model->thread_count),
                      .locksets = arena_array(arena, uint32_t, model->thread_count)};
    intern_bytes(arena, &model->locksets, "", 0);
    for (uint32_t i = 0; i < model->nodes.count; i++) {
        take_node(&state, i);
    }
    model->lock_count = state.holds.count;
    model->last_locksets = state.locksets;
    arena_destroy(scratch);
}
