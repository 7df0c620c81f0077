#include "runtime/explore/candidates.h"

#include "runtime/explore/journal.h"
#include "runtime/explore/states.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/deadlock.h"
#include "runtime/sched/idle.h"
#include "runtime/sched/policy.h"

enum {
    MOST_CANDIDATES = 4096,
    FREE_YIELDS = 2,
    COUNTED_YIELDS = 12,   // That are free to a loop which counts them.
    LONGEST_STREAK = 1024, // Of turns without a yield.
};

static Thread *listed[MOST_CANDIDATES];
static uint64_t turn;

static bool is_timed(const Thread *thread) {
    return thread->state == THREAD_BLOCKED && thread->operation.deadline != NEVER;
}

// Sleeping orders nothing, so only a pause that comes round again in the same state is a poll.
static bool is_polling(Thread *self) {
    Explored *own = &self->explored;
    uint64_t hash = wire_child_name(states_hash_stack(self), self->operation.pc);
    size_t kept = sizeof own->pauses / sizeof *own->pauses;
    bool repeats = self->operation.kind != EVENT_SLEEP && self->operation.kind != EVENT_YIELD;
    for (size_t i = 0; i < kept; i++) {
        repeats |= own->pauses[i] == hash;
    }
    own->pauses[own->yields++ % kept] = hash;
    journal_note_unseen(!repeats && own->yields > COUNTED_YIELDS ? UNSEEN_LOOPS : 0);
    return own->yields > (repeats ? FREE_YIELDS : COUNTED_YIELDS);
}

static bool note_yield(Thread *from, bool yields) {
    bool spins = from->state == THREAD_RUNNABLE && yields && from->operation.kind != EVENT_YIELD;
    bool pauses = yields && (from->state == THREAD_RUNNABLE || is_timed(from));
    bool is_streak = from->explored.streak >= LONGEST_STREAK;
    journal_note_unseen(is_streak ? UNSEEN_LOOPS : 0);
    if (spins || is_streak || (pauses && is_polling(from))) {
        from->explored.gives_way_since = turn + 1;
        from->explored.streak = 0;
        return true;
    }
    return false;
}

// It would only try its operation and block again, so it need not be woken for that.
static void park_if_kept_waiting(Thread *thread) {
    Operation *next = &thread->operation;
    if (thread->state != THREAD_RUNNABLE || !next->must_wait || thread->pending_signals ||
        thread->cancel_requested || next->ends_early) {
        return;
    }
    bool has_time = thread->operation.has_blocked
                        ? next->deadline > clock_now()
                        : !(next->flags & FLAG_MAY_FAIL) && next->kind != EVENT_INPUT &&
                              next->kind != EVENT_OUTPUT;
    if (has_time && !run.touched_outside && next->must_wait(thread)) {
        next->deadline = thread->operation.has_blocked ? next->deadline : NEVER;
        thread->state = THREAD_BLOCKED;
        thread->blocked_since = thread->operation.has_blocked ? thread->blocked_since : clock_now();
        if (next->deadline == NEVER && (wire_is_acquire(next->kind) || next->kind == EVENT_JOIN)) {
            deadlock_check_cycle(thread);
        }
    }
}

static bool gives_way(const Thread *thread) {
    return thread->explored.gives_way_since > thread->explored.last_turn;
}

static bool may_time_out(const Thread *thread, bool is_last_resort) {
    if (!is_timed(thread) || thread->operation.is_patient || run.touched_outside) {
        return false;
    }
    return thread->operation.kind == EVENT_SLEEP
               ? policy_may_wake_early(thread)
               : thread->explored.timeouts < board->orders.timeouts ||
                     (is_last_resort && !run.header->follows_wall_clock);
}

static void keep_only(Candidates *candidates, bool (*is_kept)(const Candidates *, const Thread *)) {
    static Thread *kept[MOST_CANDIDATES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        if (is_kept(candidates, listed[i])) {
            kept[count++] = listed[i];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        listed[i] = kept[i];
    }
    candidates->count = count ? count : candidates->count;
}

static bool is_fair(const Candidates *candidates, const Thread *thread) {
    for (uint32_t i = 0; gives_way(thread) && i < candidates->count; i++) {
        if (listed[i]->explored.last_turn < thread->explored.last_turn) {
            return false;
        }
    }
    return true;
}

static bool is_not_exiting(const Candidates *candidates, const Thread *thread) {
    (void)candidates;
    return thread->operation.kind != EVENT_EXIT;
}

Candidates candidates_gather(Thread *from, bool yields) {
    Candidates candidates = {listed, .yielder = note_yield(from, yields) ? from : NULL};
    bool any_works = false;
    bool any_gives_way = false;
    bool any_exits = false;
    each_live(thread) {
        park_if_kept_waiting(thread);
        if (thread->state == THREAD_RUNNABLE && thread != from && thread->operation.has_blocked &&
            thread->operation.deadline > clock_now()) {
            thread->explored.gives_way_since = 0; // What it waited for has come.
        }
        any_works |= thread->state == THREAD_RUNNABLE && !gives_way(thread);
        any_gives_way |= gives_way(thread) && (thread->state == THREAD_RUNNABLE ||
                                               thread->operation.kind == EVENT_SLEEP);
        if (thread->operation.kind == EVENT_EXIT) {
            any_exits = turn - thread->explored.last_turn < LONGEST_STREAK;
        }
    }
    each_live(thread) {
        if (thread->state == THREAD_RUNNABLE || is_timed(thread)) {
            candidates.enabled |= thread_bit(thread->number);
        }
        thread->explored.is_ready =
            thread->state == THREAD_RUNNABLE || may_time_out(thread, !any_works && any_gives_way);
        if (thread->explored.is_ready && candidates.count < MOST_CANDIDATES) {
            listed[candidates.count++] = thread;
        }
    }
    keep_only(&candidates, is_fair);
    if (any_exits && board->orders.defers_exit) {
        keep_only(&candidates, is_not_exiting);
    }
    for (uint32_t i = 0; i < candidates.count && !yields && !candidates.yielder; i++) {
        candidates.running = listed[i] == from ? from : candidates.running;
    }
    return candidates;
}

void candidates_grant(Thread *thread) {
    thread->explored.last_turn = ++turn;
    thread->explored.streak++;
    thread->explored.timeouts +=
        thread->state == THREAD_BLOCKED && thread->operation.kind != EVENT_SLEEP;
    idle_end_wait(thread);
}
