#include "runtime/sched/scheduler.h"

#include "runtime/explore/explorer.h"
#include "runtime/explore/journal.h"
#include "runtime/explore/snapshot.h"
#include "runtime/record/fault.h"
#include "runtime/record/filter.h"
#include "runtime/record/log.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/idle.h"
#include "runtime/sched/lasso.h"
#include "runtime/sched/misuse.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/policy.h"
#include "runtime/sched/spin.h"
#include "runtime/sched/steer.h"
#include "runtime/sched/watch.h"

enum {
    BELL_SILENT,
    BELL_TURN,
    BELL_DESCRIBE,
    BELL_DISMISS,
};

static _Atomic int described;

void scheduler_await_turn(Thread *self) {
    for (;;) {
        system_wait_while(&self->doorbell, BELL_SILENT);
        int bell = atomic_exchange(&self->doorbell, BELL_SILENT);
        if (bell == BELL_TURN) {
            return;
        }
        if (bell == BELL_DISMISS) {
            if (self->number == 0) {
                snapshot_return();
            }
            system_call(SYS_exit, 0);
        }
        fault_describe_self(self);
        system_set_and_wake(&described, true);
    }
}

void scheduler_dismiss(Thread *thread) {
    system_set_and_wake(&thread->doorbell, BELL_DISMISS);
}

void scheduler_ask_description(Thread *thread) {
    described = false;
    system_set_and_wake(&thread->doorbell, BELL_DESCRIBE);
    system_wait_while(&described, false);
}

uint64_t scheduler_ordinal(const Thread *self) {
    return run.tick - self->ordinal_base + 1;
}

// Returns NULL only when no thread is left.
static Thread *choose_next(Thread *from, bool yields) {
    while (run.live_count) {
        idle_refresh(yields || run.is_explored);
        bool was_following = plan_is_following();
        Thread *next = was_following     ? plan_choose()
                       : run.is_explored ? explorer_choose(from, yields)
                                         : policy_choose(from, yields);
        if (next) {
            return next;
        }
        if (!was_following && !steer_wait()) {
            idle_wait();
        }
    }
    return NULL;
}

static void hand_over(Thread *from, Thread *next) {
    const Operation *stop = &from->operation;
    uint64_t count = plan_take_count();
    if (run.is_explored) {
        journal_add(journal_stop(from))->other_thread = next->number;
    } else {
        log_note(NOTE_STOP, site_number(site_find(stop->pc)), stop->kind, 0,
                 stop->kind == EVENT_USE ? from->uses : count);
        log_note(NOTE_TURN, 0, next->number, 0, 0);
    }
    from->parked_ordinal = run.tick - from->ordinal_base;
    next->ordinal_base = run.tick - next->parked_ordinal;
    spin_begin_turn();
    run.holder = next;
    system_set_and_wake(&next->doorbell, BELL_TURN);
}

static bool reschedule(Thread *self, bool yields) {
    Thread *next = choose_next(self, yields);
    if (next == self) {
        return false;
    }
    hand_over(self, next);
    scheduler_await_turn(self);
    return true;
}

void scheduler_pass_on(Thread *from) {
    plan_thread_left(from);
    Thread *next = choose_next(from, true);
    if (next) {
        hand_over(from, next);
    }
}

bool scheduler_yield(Thread *self) {
    return !plan_is_following() && reschedule(self, true);
}

// Handlers and cancellation run as the program's own code, in the middle of an operation.
static bool attend_to_interruptions(Thread *self) {
    bool cancels = self->cancel_requested && self->cancels_anywhere;
    if (!self->pending_signals && !cancels) {
        return false;
    }
    Operation interrupted = self->operation;
    unsigned handlers_before = self->handlers_run;
    run_leave(self);
    if (cancels) {
        pthread_testcancel();
    }
    run_reenter(self);
    self->operation = interrupted;
    return self->handlers_run != handlers_before;
}

static void reach_point(Thread *self, Site *site, bool is_stuck) {
    bool switches = plan_is_following() && plan_step_ends(self, site, is_stuck);
    bool yields = false;
    if (!switches && !plan_is_following()) {
        yields = watch_postpones(self) || steer_holds(self, site) || is_stuck;
        switches = run.is_explored
                       ? explorer_arrives(self, site) || yields
                       : yields || (wire_is_sync(self->operation.kind) && policy_preempts(self));
    }
    if (switches) {
        reschedule(self, yields);
        attend_to_interruptions(self);
    }
    misuse_check(self);
    lasso_note(self);
}

void scheduler_access_point(Thread *self, Site *site, const Operation *access) {
    self->operation = *access;
    filter_probe(site);
    reach_point(self, site, spin_at_access(self, site));
    run.attention_tick =
        plan_is_following() || watch_is_on() || misuse_watches_memory() ? 0 : spin_next_probe();
}

void scheduler_use_point(Thread *self, const Operation *use) {
    self->operation = *use;
    self->uses++;
    if (plan_is_following() || run.is_explored) {
        Site *site = site_find(use->pc);
        reach_point(self, site, false);
        if (run.is_explored) {
            explorer_note_operation(self, site, 0);
        }
    }
}

void sync_begin(Thread *self, Operation operation) {
    self->operation = operation;
    reach_point(self, NULL, spin_at_sync(self));
}

BlockEnd sync_block(Thread *self, uint64_t deadline) {
    if (deadline > clock_now() && !self->pending_signals) {
        self->operation.deadline = deadline;
        self->operation.has_blocked = true;
        self->state = THREAD_BLOCKED;
        self->blocked_since = clock_now();
        reschedule(self, true);
        self->spin.repeats = 0;
    }
    if (attend_to_interruptions(self)) {
        return BLOCK_INTERRUPTED;
    }
    return deadline <= clock_now() || self->operation.ends_early ? BLOCK_TIMED_OUT : BLOCK_WOKEN;
}

void sync_end(Thread *self, uint64_t value) {
    const Operation *done = &self->operation;
    unsigned flags = done->flags | (self->handler_depth ? FLAG_IN_HANDLER : 0);
    if (run.is_explored) {
        explorer_note_operation(self, NULL, value);
    } else {
        log_record(&(WireRecord){done->kind, (uint8_t)flags, site_number(site_find(done->pc)),
                                 run.tick, done->object, done->size, value});
    }
    run.serial++;
    self->uses = 0;
    self->sync_count++;
    self->ordinal_base = run.tick;
}

void sync_fail(Thread *self) {
    self->operation.flags |= FLAG_FAILED;
    sync_end(self, 0);
}

void scheduler_wake(uintptr_t object) {
    each_live(thread) {
        if (thread->state == THREAD_BLOCKED && thread->operation.object == object) {
            thread->state = THREAD_RUNNABLE;
        }
    }
}
