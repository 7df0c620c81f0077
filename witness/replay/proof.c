#include "witness/replay/proof.h"

#include "witness/replay/steps.h"

enum {
    MOST_ROUNDS = 5,
    MOST_MISSES = 2,
    SHOWINGS_IN_A_ROW = 5,
    // In microseconds.
    LEAST_PATIENCE = 80000,
    WIDER_PATIENCE = 250000,
};

// The innermost line of the user's at which the side stands.
static Location fault_side_location(const Trace *trace, const TraceSide *side) {
    Location at = trace_site_location(trace, side->event.site);
    for (uint32_t i = 0; !at.file && i < side->stack.count; i++) {
        at = trace_site_location(trace, side->stack.items[i]);
    }
    return at;
}

static bool has_side_at(const Trace *trace, const Location *line) {
    vec_each(side, &trace->fault.sides) {
        Location at = fault_side_location(trace, side);
        if (location_same_line(&at, line) || (!at.file && !line->file)) {
            return true;
        }
    }
    return false;
}

bool faults_are_same(const Trace *seen, const Trace *again) {
    Location first = fault_side_location(seen, &seen->fault.sides.items[0]);
    bool has_lost_its_place = !first.file && trace_was_killed(seen);
    return seen->fault.kind == again->fault.kind &&
           (has_lost_its_place || has_side_at(again, &first));
}

bool trace_is_repeatable(const Trace *trace) {
    return !trace_talks_to_others(trace) && !trace_is_long(trace);
}

// A run that expects the same fault, with neither steps nor posts.
static Launch launch_expecting(const Launch *first, const Trace *seen) {
    Launch launch = {.choices = first->choices, seen->process, .expected = seen->fault.kind};
    for (int side = 0; side < 2 && seen->fault.kind == FAULT_RACE; side++) {
        launch.watched[side] = fault_side_location(seen, &seen->fault.sides.items[side]);
    }
    return launch;
}

static bool settle_steps(Launcher *launcher, Arena *arena, const Launch *first, const Trace *seen,
                         Proof *proof, Error *error) {
    Launch launch = launch_expecting(first, seen);
    launch.steps = steps_taken(arena, seen);
    unsigned most_misses = launcher_is_slow(launcher) ? 1 : MOST_MISSES;
    for (unsigned round = 0, misses = 0; round < MOST_ROUNDS && misses < most_misses; round++) {
        Trace again;
        if (!launch_run(launcher, &launch, arena, &again, error)) {
            return false;
        }
        if (!faults_are_same(seen, &again) || again.lacks_stops) {
            misses++;
            continue;
        }
        if (!proof->is_sure || !again.divergence) {
            *proof = (Proof){again, launch, !again.divergence};
        }
        if ((!again.divergence && steps_are_portable(&launch.steps)) ||
            (again.divergence && launcher_is_slow(launcher))) {
            break;
        }
        launch.steps = steps_taken(arena, &again);
    }
    return true;
}

typedef enum {
    STEERING_LEAST, // Only where threads were last held.
    STEERING_WIDER, // At both sides of a race too, for longer, and with the first run's seed.
    STEERING_SAME,  // Just as in the first run.
} Steering;

static Launch steered_launch(Arena *arena, const Launch *first, const Trace *seen,
                             Steering steering) {
    Launch launch = launch_expecting(first, seen);
    launch.process = (ProcessName){0};
    launch.seed = steering == STEERING_LEAST && first->posts.count ? 0 : first->seed;
    if (steering == STEERING_SAME) {
        launch.posts = first->posts;
        return launch;
    }
    uint64_t patience = steering == STEERING_LEAST ? LEAST_PATIENCE : WIDER_PATIENCE;
    vec_each(hold, &seen->last_holds) {
        if (hold->post < first->posts.count) {
            Post post = first->posts.items[hold->post];
            post.patience = 2 * post.patience > patience ? 2 * post.patience : patience;
            post.arrival = hold->count;
            vec_push(arena, &launch.posts, post);
        }
    }
    for (int side = 0; side < 2 && launch.watched[side].file; side++) {
        if ((steering == STEERING_WIDER || !seen->last_holds.count) &&
            !(launch.posts.count &&
              location_same_line(&launch.posts.items[0].at, &launch.watched[side]))) {
            vec_push(arena, &launch.posts,
                     (Post){launch.watched[side], BEFORE_ACCESS, patience, 1,
                            first->posts.count ? first->posts.items[0].reach : 0});
        }
    }
    return launch;
}

// Keeps the way of steering that shows the fault most often in a row.
static bool settle_steering(Launcher *launcher, Arena *arena, const Launch *first,
                            const Trace *seen, Proof *proof, Error *error) {
    unsigned wanted =
        launcher_is_slow(launcher) || trace_is_repeatable(seen) ? 1 : SHOWINGS_IN_A_ROW;
    unsigned most = proof->trace.fault.kind != 0;
    Steering last = first->posts.count ? STEERING_SAME : STEERING_WIDER;
    for (Steering steering = 0; steering <= last && !proof->is_sure; steering++) {
        if (steering == STEERING_SAME && most) {
            break;
        }
        Launch launch = steered_launch(arena, first, seen, steering);
        Trace again;
        for (unsigned shown = 1; shown <= wanted; shown++) {
            if (!launch_run(launcher, &launch, arena, &again, error)) {
                return false;
            }
            if (!faults_are_same(seen, &again)) {
                break;
            }
            if (shown > most || shown == wanted) {
                *proof = (Proof){again, launch, shown == wanted};
                most = shown;
            }
        }
    }
    return true;
}

bool proof_settle(Launcher *launcher, Arena *arena, const Launch *first, const Trace *seen,
                  Proof *proof, Error *error) {
    *proof = (Proof){0};
    bool has_steps = !seen->lacks_stops && !trace_talks_to_others(seen);
    if (has_steps && !settle_steps(launcher, arena, first, seen, proof, error)) {
        return false;
    }
    // Neither a modelled network nor a choice can be steered.
    if (proof->is_sure || first->choices.count || launcher->target.network.is_modelled) {
        return true;
    }
    if (!settle_steering(launcher, arena, first, seen, proof, error)) {
        return false;
    }
    const Trace *steered = &proof->trace;
    if (has_steps || !steered->fault.kind || steered->lacks_stops ||
        trace_talks_to_others(steered)) {
        return true;
    }
    Proof exact = {0};
    bool done = settle_steps(launcher, arena, &proof->launch, steered, &exact, error);
    *proof = exact.is_sure ? exact : *proof;
    return done;
}
