#include "witness/predict/closure.h"

enum {
    LOOK_BACK = 20000 // Nodes before the first target that may be left out, at the first try.
};

static void include(const Model *model, uint32_t index, uint32_t *reach) {
    const Node *node = &model->nodes.items[index];
    for (uint32_t thread = 0; thread < node->past[0]; thread++) {
        reach[thread] =
            reach[thread] > node->past[1 + thread] ? reach[thread] : node->past[1 + thread];
    }
    reach[node->thread] =
        reach[node->thread] > node->position ? reach[node->thread] : node->position + 1;
}

static bool is_included(const Model *model, uint32_t index, const uint32_t *reach) {
    return model->nodes.items[index].position < reach[model->nodes.items[index].thread];
}

// The user's last section that has begun, or NONE.
static uint32_t last_begun(const Model *model, const LockUser *user, const uint32_t *reach) {
    uint32_t low = 0;
    for (uint32_t high = user->sections.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (is_included(model, model->sections.items[user->sections.items[middle]].acquire,
                        reach)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low ? user->sections.items[low - 1] : NONE;
}

// The release of the thread's open section on the lock, if a later one has begun; else NONE.
static uint32_t overdue_release(const Model *model, uint32_t lock, uint32_t thread,
                                const uint32_t *reach) {
    uint32_t own = NONE;
    uint32_t latest[2] = {0}; // Of those that write, and of all.
    vec_each(user, &model->lock_users[lock]) {
        uint32_t section = last_begun(model, user, reach);
        if (section != NONE && user->thread == thread) {
            own = own == NONE || section > own ? section : own;
        } else if (section != NONE) {
            latest[0] = !user->shared && section > latest[0] ? section : latest[0];
            latest[1] = section > latest[1] ? section : latest[1];
        }
    }
    const Section *open = own == NONE ? NULL : &model->sections.items[own];
    return open && latest[!open->shared] > own ? open->release : NONE;
}

// Of the sections on one lock, all but the last must end. Returns whether that added any.
static bool end_sections(const Model *model, uint32_t thread, uint32_t *reach) {
    const IndexVec *nodes = &model->threads[thread];
    uint32_t count = 0;
    const uint32_t *held = model_lockset(
        model,
        reach[thread] < nodes->count ? model->nodes.items[nodes->items[reach[thread]]].lockset
                                     : model->last_locksets[thread],
        &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t release = overdue_release(model, held[i] / 2, thread, reach);
        if (release != NONE && !is_included(model, release, reach)) {
            include(model, release, reach);
            return true;
        }
    }
    return false;
}

static bool has_a_target(const Model *model, const Goal *goal, const uint32_t *reach) {
    for (uint32_t i = 0; i < goal->count; i++) {
        if (is_included(model, goal->targets[i], reach)) {
            return true;
        }
    }
    return false;
}

bool closure_reach(const Model *model, const Goal *goal, uint32_t *reach) {
    for (uint32_t i = 0; i < model->trace->preamble_count && i < model->nodes.count; i++) {
        include(model, i, reach);
    }
    for (uint32_t i = 0; i < goal->count; i++) {
        include(model, model_previous(model, goal->targets[i]), reach);
    }
    for (bool grew = true; grew;) {
        if (has_a_target(model, goal, reach)) {
            return false;
        }
        grew = false;
        for (uint32_t thread = 0; thread < model->thread_count; thread++) {
            grew |= end_sections(model, thread, reach);
        }
    }
    return true;
}

bool closure_find(Arena *arena, const Model *model, const Goal *goal, Slice *slice) {
    *slice = slice_of_prefix(arena, model, goal, LOOK_BACK);
    bool is_found = closure_reach(model, goal, slice->reach);
    if (!is_found && slice->frozen_end > model->trace->preamble_count) {
        *slice = slice_of_prefix(arena, model, goal, NONE);
        is_found = closure_reach(model, goal, slice->reach);
    }
    uint32_t end = 0;
    for (uint32_t thread = 0; is_found && thread < model->thread_count; thread++) {
        uint32_t count = slice->reach[thread];
        uint32_t own_end = count ? model->threads[thread].items[count - 1] + 1 : 0;
        end = own_end > end ? own_end : end;
    }
    for (uint32_t index = slice->frozen_end; index < end; index++) {
        if (slice_has(slice, index)) {
            vec_push(arena, &slice->open, index);
        }
    }
    return is_found;
}
