#include "witness/detect/inversions.h"

#include "base/hash.h"

enum {
    MOST_NESTINGS = 1 << 18,
    MOST_HOLDS = 16,
};

typedef struct Holds {
    TraceHold items[MOST_HOLDS];
    uint32_t count;
} Holds;

static uint64_t key_of(uint64_t outer, uint64_t inner) {
    return hash_combine(hash_combine(1, outer), inner);
}

static bool could_block(const Inversions *inversions, const Nesting *first, const Nesting *second) {
    return first->acquire.thread != second->acquire.thread &&
           !(first->held.shared && second->acquire.kind == EVENT_READ_LOCK) &&
           !(second->held.shared && first->acquire.kind == EVENT_READ_LOCK) &&
           !timeline_share_a_lock(inversions->timeline, first->moment.lockset,
                                  second->moment.lockset) &&
           !timeline_orders(inversions->timeline, first->acquire.thread, first->moment.epoch,
                            second->acquire.thread);
}

static void take_nesting(Inversions *inversions, const Nesting *nesting) {
    Arena *arena = inversions->arena;
    uint32_t index = 0;
    if (int_map_get(&inversions->nesting_of, key_of(nesting->acquire.object, nesting->held.lock),
                    &index) &&
        could_block(inversions, &inversions->nestings.items[index], nesting)) {
        const Nesting *earlier = &inversions->nestings.items[index];
        if (int_map_get_or_put(arena, &inversions->inversion_of,
                               pair_key(earlier->acquire.site, nesting->acquire.site),
                               inversions->found.count) == inversions->found.count) {
            vec_push(arena, &inversions->found, (Inversion){{*earlier, *nesting}});
        }
    }
    uint64_t key = key_of(nesting->held.lock, nesting->acquire.object);
    if (int_map_get(&inversions->nesting_of, key, &index)) {
        inversions->nestings.items[index] = *nesting;
    } else if (inversions->nestings.count < MOST_NESTINGS) {
        int_map_put(arena, &inversions->nesting_of, key, inversions->nestings.count);
        vec_push(arena, &inversions->nestings, *nesting);
    }
}

static void drop_hold(Holds *holds, uint64_t lock) {
    for (uint32_t i = 0; i < holds->count; i++) {
        if (holds->items[i].lock == lock) {
            holds->items[i] = holds->items[--holds->count];
            return;
        }
    }
}

void inversions_take(Inversions *inversions, const Event *event, uint32_t position) {
    while (inversions->holds.count <= event->thread) {
        vec_push(inversions->arena, &inversions->holds, (Holds){0});
    }
    Holds *holds = &inversions->holds.items[event->thread];
    if (event->kind == EVENT_UNLOCK) {
        drop_hold(holds, event->object);
        return;
    }
    for (uint32_t i = 0; i < holds->count && !(event->flags & FLAG_MAY_FAIL); i++) {
        Nesting nesting = {*event, holds->items[i], .position = position};
        if (nesting.held.lock != event->object &&
            timeline_moment(inversions->timeline, event, &nesting.moment)) {
            take_nesting(inversions, &nesting);
        }
    }
    if (holds->count < MOST_HOLDS) {
        holds->items[holds->count++] =
            (TraceHold){event->object, event->site, event->kind == EVENT_READ_LOCK};
    }
}
