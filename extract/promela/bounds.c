// What a verdict must say was bounded or abstracted.
#include "base/text.h"
#include "extract/promela/plan.h"

static void state_network_bounds(const Plan *plan) {
    Arena *arena = plan->arena;
    const NetSettings *network = &plan->options->network;
    StringVec *bounds = &plan->model->bounds;
    vec_push(arena, bounds,
             arena_printf(arena, "send buffers without limit; at most %s on a path",
                          counted(arena, network->most_splits, "short read")));
    if (network->faults) {
        vec_push(arena, bounds,
                 arena_printf(arena, "at most %s on a path",
                              counted(arena, network->most_faults, "network fault")));
    }
    if (network->has_peers) {
        vec_push(arena, bounds,
                 arena_printf(arena, "peers whose answers depend %s, and are late at most %d times",
                              network->is_shared ? "on all that they were sent"
                                                 : "only on their own connection",
                              NET_DELAYS));
    }
}

void plan_state_bounds(const Plan *plan) {
    const struct {
        bool applies;
        const char *text;
    } bounds[] = {
        {plan_calls(plan, CALL_WAIT), "one spurious wake-up on a path"},
        {plan->options->fails_allocations && plan_calls(plan, CALL_ALLOCATE),
         "one failed allocation on a path"},
        {plan_calls(plan, CALL_CLOCK), "a clock that moves for the first few sleeps or timeouts, "
                                       "and jumps by a day at two readings"},
        {plan->options->checks_liveness &&
             (plan_calls(plan, CALL_CLOCK) || plan_calls(plan, CALL_RANDOM)),
         "no regard to cycles that read the clock or draw random numbers"},
        {!plan->options->checks_liveness && plan->has_polling &&
             (plan_calls(plan, CALL_WAIT) || plan_calls(plan, CALL_TAKE)),
         "no regard to a thread that waits for a signal while others poll for ever, which "
         "--liveness adds"},
        {program_has_destructors(plan->program), WITHOUT_DESTRUCTORS},
    };
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (bounds[i].applies) {
            vec_push(plan->arena, &plan->model->bounds, bounds[i].text);
        }
    }
    vec_append(plan->arena, &plan->model->bounds, &plan->call_bounds);
    if (plan_calls(plan, CALL_NETWORK)) {
        state_network_bounds(plan);
    }
    vec_each(name, &plan->options->harmless) {
        vec_push(plan->arena, &plan->model->bounds,
                 arena_printf(plan->arena, "`%s` taken as harmless", *name));
    }
}
