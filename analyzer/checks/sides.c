#include "analyzer/checks/sides.h"

enum {
    LONGEST_PATH = 64
};

static bool is_users(const Visit *visit, const Event *event) {
    return event->source && !visit->context->outline->function->is_system;
}

Location moment_location(const Moment *moment) {
    const Event *event = moment->event;
    const Visit *visit = moment->visit;
    for (; !is_users(visit, event) && visit->caller; visit = visit->caller) {
        event = visit->call;
    }
    return event->source ? event->source->at : visit->context->outline->function->at;
}

Side side_brief(Arena *arena, const Moment *moment, Action action, const char *object) {
    const Thread *thread = moment->visit->thread;
    Side side = {
        .at = moment_location(moment),
        .action = action,
        .object = object ? arena_strdup(arena, object) : NULL,
        .thread = thread_name(thread),
        .spawned_at = thread_origin(thread),
    };
    const Holdings *held = moment->held;
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        if (hold->kind != LOCK_ONCE &&
            (hold->is_certain || (action == ACTION_ACQUIRE &&
                                  hold_is_taken_in(hold, moment->visit->context->outline)))) {
            Location taken_at = hold->taken->source ? hold->taken->source->at : (Location){0};
            vec_push(
                arena, &side.held,
                (HeldLock){arena_strdup(arena, hold_name(arena, hold)), taken_at, hold->is_shared});
        }
    }
    return side;
}

Side side_in_full(Arena *arena, const Moment *moment, Action action, const char *object) {
    Side side = side_brief(arena, moment, action, object);
    const Event *event = moment->event;
    for (const Visit *visit = moment->visit; visit; event = visit->call, visit = visit->caller) {
        if (is_users(visit, event) && (side.path.count < LONGEST_PATH || !visit->caller)) {
            vec_push(arena, &side.path,
                     (Frame){visit->context->outline->function->name, event->source->at});
        }
    }
    return side;
}
