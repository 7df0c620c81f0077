#include "runtime/sched/policy.h"

#include "runtime/sched/clock.h"
#include "runtime/sched/idle.h"
#include "runtime/sched/steer.h"

typedef enum {
    POLICY_IN_TURN,
    POLICY_WALK,
    POLICY_PRIORITIES,
} Policy;

enum {
    POSTPONED_CHOICES = 200,
    LONGEST_SKIPPED_SLEEP = 4, // In seconds, under --exec, where a longer one is likely a watchdog.
};

static struct {
    Policy policy;
    uint64_t random;
    uint64_t odds; // One operation in this many is a reason to choose again.
    uint64_t choices;
    uint64_t lowest_priority;
} chooser;

static uint64_t next_random(void) {
    chooser.random += 0x9E3779B97F4A7C15U;
    return wire_child_name(chooser.random, chooser.random >> 32) >> 16;
}

void policy_start(uint64_t seed) {
    static const uint64_t odds[] = {2, 6, 24};
    chooser.policy = seed == 0 ? POLICY_IN_TURN : seed % 2 ? POLICY_PRIORITIES : POLICY_WALK;
    chooser.random = wire_child_name(seed, seed);
    chooser.odds = odds[seed / 2 % 3] * (chooser.policy == POLICY_PRIORITIES ? 4 : 1);
    chooser.lowest_priority = (uint64_t)1 << 60;
}

void policy_admit(Thread *thread) {
    thread->priority = ((uint64_t)1 << 60) + next_random();
}

void policy_postpone(Thread *thread) {
    thread->postponed_until = chooser.choices + POSTPONED_CHOICES;
}

bool policy_preempts(Thread *self) {
    if (chooser.policy == POLICY_IN_TURN || run.live_count < 2) {
        return false;
    }
    bool is_reason = next_random() % chooser.odds == 0;
    if (is_reason && chooser.policy == POLICY_PRIORITIES) {
        policy_admit(self);
    }
    return is_reason || chooser.policy == POLICY_PRIORITIES;
}

bool policy_may_wake_early(const Thread *thread) {
    return !run.touched_outside && policy_sleeps_briefly(thread);
}

bool policy_sleeps_briefly(const Thread *thread) {
    if (thread->state != THREAD_BLOCKED || thread->operation.kind != EVENT_SLEEP) {
        return false;
    }
    uint64_t deadline = thread->operation.deadline;
    return run.header->follows_wall_clock
               ? deadline <= clock_now() + (uint64_t)LONGEST_SKIPPED_SLEEP * SECOND
               : deadline != NEVER;
}

// Higher is better; 0 if the thread can't run.
static unsigned standing(const Thread *thread, const Thread *yielder, bool any_postponed) {
    bool is_seeded = chooser.policy != POLICY_IN_TURN;
    if (thread->hold.post) {
        return 0;
    }
    if (thread->state != THREAD_RUNNABLE && steer_would_wake(thread)) {
        return 2;
    }
    if (thread->state != THREAD_RUNNABLE) {
        return !policy_may_wake_early(thread) ? 0 : is_seeded ? 3 : any_postponed ? 2 : 0;
    }
    if (thread->postponed_until > chooser.choices) {
        return 1;
    }
    return thread == yielder ? 2 : 3;
}

static uint64_t merit(const Thread *thread, const Thread *from) {
    if (thread->postponed_until > chooser.choices) {
        return ~thread->postponed_until;
    }
    switch (chooser.policy) {
    case POLICY_WALK:
        return next_random();
    case POLICY_PRIORITIES:
        return thread->priority;
    case POLICY_IN_TURN:
        break;
    }
    return (uint32_t)(from->number - thread->number);
}

Thread *policy_choose(Thread *from, bool yields) {
    chooser.choices++;
    steer_note_choice(from);
    // A thread that has slept once competes as before, but one that polls must let the others by.
    bool polls = from->state == THREAD_RUNNABLE ||
                 (from->operation.kind == EVENT_SLEEP && next_random() % 2);
    if (yields && polls) {
        from->priority = --chooser.lowest_priority;
    }
    bool any_postponed = false;
    each_live(thread) {
        any_postponed |= thread->postponed_until > chooser.choices;
    }
    Thread *best = NULL;
    unsigned best_standing = 0;
    uint64_t best_merit = 0;
    each_live(thread) {
        unsigned own_standing = standing(thread, yields ? from : NULL, any_postponed);
        uint64_t own_merit = own_standing ? merit(thread, from) : 0;
        if (own_standing > best_standing ||
            (own_standing == best_standing && own_merit > best_merit)) {
            best = thread;
            best_standing = own_standing;
            best_merit = own_merit;
        }
    }
    if (best) {
        best->postponed_until = 0;
        steer_note_waking(best);
        idle_end_wait(best);
    }
    return best;
}
