#include "runtime/sched/watch.h"

#include "runtime/record/fault.h"
#include "runtime/record/log.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/policy.h"
#include "runtime/sched/steer.h"

enum {
    MOST_POSTPONEMENTS = 2000
};

static unsigned postponements_left;

static bool stands_at_side(const Thread *thread, int side) {
    const uint32_t *ranges = run.header->watched[side];
    return thread->state == THREAD_RUNNABLE && wire_touches_memory(thread->operation.kind) &&
           site_is_within(site_find(thread->operation.pc), ranges[0], ranges[1]);
}

static unsigned kind_if_run_now(const Operation *operation) {
    bool fails = operation->compares &&
                 memory_value(operation->object, operation->size) != operation->expected;
    return fails ? EVENT_ATOMIC_LOAD : operation->kind;
}

bool watch_operations_race(const Operation *left, const Operation *right) {
    return left->object < right->object + right->size &&
           right->object < left->object + left->size &&
           wire_kinds_race(kind_if_run_now(left), kind_if_run_now(right));
}

static void halt_if_racing(Thread *thread, int side) {
    each_live(other) {
        if (other != thread && stands_at_side(other, !side) &&
            watch_operations_race(&thread->operation, &other->operation)) {
            const Operation *stop = &run.holder->operation;
            log_note(NOTE_STOP, site_number(site_find(stop->pc)), stop->kind, 0, plan_take_count());
            Thread *sides[] = {side ? other : thread, side ? thread : other};
            fault_halt(FAULT_RACE, sides, 2);
        }
    }
}

bool watch_is_expecting(void) {
    return run.header->watched[0][1] && run.header->watched[1][1];
}

void watch_halt_if_racing(Thread *self) {
    for (int side = 0; side < 2; side++) {
        if (stands_at_side(self, side)) {
            halt_if_racing(self, side);
        }
    }
}

void watch_start(void) {
    if (!watch_is_expecting() || steer_is_on()) {
        return;
    }
    postponements_left = MOST_POSTPONEMENTS;
    each_live(thread) {
        if (stands_at_side(thread, 0)) {
            halt_if_racing(thread, 0);
        }
        if (stands_at_side(thread, 0) || stands_at_side(thread, 1)) {
            policy_postpone(thread);
        }
    }
}

bool watch_is_on(void) {
    return postponements_left > 0;
}

bool watch_postpones(Thread *self) {
    bool is_watched = false;
    for (int side = 0; side < 2 && watch_is_on() && run.live_count > 1; side++) {
        if (stands_at_side(self, side)) {
            halt_if_racing(self, side);
            is_watched = true;
        }
    }
    if (is_watched) {
        postponements_left--;
        policy_postpone(self);
    }
    return is_watched;
}
