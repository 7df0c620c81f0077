#include "witness/replay/shorten.h"

#include "base/text.h"
#include "witness/replay/proof.h"
#include "witness/replay/steps.h"

enum {
    MOST_TRIES = 40,
    FEW_STEPS = 3,
};

// A stop that is counted from the last synchronisation stays the same when steps merge.
static ScheduleStepVec movable_steps(Arena *arena, const Trace *trace) {
    ScheduleStepVec steps = steps_taken(arena, trace);
    vec_each(step, &steps) {
        step->occurrence = 0;
    }
    return steps;
}

// Merges a step with its thread's next, at the place of the one or of the other. A thread's last
// step is just left out.
static ScheduleStepVec merged(Arena *arena, const ScheduleStepVec *steps, uint32_t chosen,
                              bool is_early) {
    uint32_t next = chosen + 1;
    while (next < steps->count &&
           !same_string(steps->items[next].thread, steps->items[chosen].thread)) {
        next++;
    }
    ScheduleStepVec fewer = {0};
    for (uint32_t i = 0; i < steps->count && (!is_early || next < steps->count); i++) {
        if (i == (is_early ? next : chosen)) {
            continue;
        }
        const ScheduleStep *step = &steps->items[i == chosen ? next : i];
        if (fewer.count && same_string(vec_last(&fewer).thread, step->thread)) {
            fewer.count--;
        }
        vec_push(arena, &fewer, *step);
    }
    return fewer;
}

bool shorten_run(Launcher *launcher, Arena *arena, const Launch *launch, Trace *trace,
                 Error *error) {
    ScheduleStepVec steps = movable_steps(arena, trace);
    uint64_t timeouts = launcher->timeout_count;
    unsigned tries = 0;
    // Two moves for each step but the last, from the end.
    for (uint32_t move = steps.count ? 2 * (steps.count - 1) : 0;
         move-- && steps.count > FEW_STEPS;) {
        Launch trial = *launch;
        trial.longest_spin = 2 * trace->header.access_count + 1;
        trial.steps = move / 2 + 1 < steps.count ? merged(arena, &steps, move / 2, move % 2 == 0)
                                                 : (ScheduleStepVec){0};
        if (!trial.steps.count) {
            continue;
        }
        if (++tries > MOST_TRIES || launcher->timeout_count > timeouts) {
            break;
        }
        Trace shorter;
        if (!launch_run(launcher, &trial, arena, &shorter, error)) {
            return false;
        }
        ScheduleStepVec taken = movable_steps(arena, &shorter);
        if (!shorter.divergence && faults_are_same(trace, &shorter) && taken.count < steps.count) {
            *trace = shorter;
            steps = taken;
        }
    }
    return true;
}
