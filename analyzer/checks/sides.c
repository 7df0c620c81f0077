#include "analyzer/checks/sides.h"

#include "analyzer/passes/spellings.h"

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

static void add_held(Arena *arena, const Holdings *held, const Outline *outline, Side *side) {
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        if (hold->kind != LOCK_ONCE && (hold->is_certain || (side->action == ACTION_ACQUIRE &&
                                                             hold_is_taken_in(hold, outline)))) {
            Location taken_at = hold->taken->source ? hold->taken->source->at : (Location){0};
            vec_push(
                arena, &side->held,
                (HeldLock){arena_strdup(arena, hold_name(arena, hold)), taken_at, hold->is_shared});
        }
    }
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
    add_held(arena, moment->held, moment->visit->context->outline, &side);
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

Side side_alone(Arena *arena, Point point, const Holdings *held, Action action,
                const char *object) {
    const Outline *outline = point.context->outline;
    Side side = {point.event->source ? point.event->source->at : outline->function->at, action,
                 object ? arena_strdup(arena, object) : NULL};
    vec_push(arena, &side.path, (Frame){outline->function->name, side.at});
    add_held(arena, held, outline, &side);
    return side;
}

const char *wait_mutex_spelling(Arena *arena, const Event *wait) {
    const char *const *spellings = wait->source->argument_spellings;
    return spellings ? spelling_of_pointee(
                           arena, spellings[library_position(wait->library, ARGUMENT_VALUE)], true)
                     : NULL;
}
