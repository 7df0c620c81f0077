// Condition variables. A scheduled thread never waits on the real one.
//
// A signal marks the longest waiter, but any thread that was waiting at the time may take the mark
// from it by running first. So a schedule chooses who wakes simply by the order of its steps.
// The explorer chooses whom to mark instead.
#include <errno.h>

#include "runtime/hooks/hooks.h"
#include "runtime/sched/choices.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/scheduler.h"

// glibc keeps the attributes in the low bits of this field.
enum {
    IS_SHARED = 1,
    IS_MONOTONIC = 2,
};

static bool take_signal(Thread *self) {
    each_live(other) {
        if (!self->woken_by && (!run.is_explored || plan_is_following()) &&
            other->waiting_on == self->waiting_on && other->woken_by > self->waiting_since &&
            other->woken_by != NEVER) {
            self->woken_by = other->woken_by;
            other->woken_by = 0;
        }
    }
    return self->woken_by != 0;
}

static int await_signal(Thread *self, uint64_t deadline, bool may_be_cancelled) {
    while (!take_signal(self) && !(may_be_cancelled && self->cancel_requested)) {
        if (sync_block(self, deadline) == BLOCK_TIMED_OUT && !take_signal(self)) {
            return ETIMEDOUT;
        }
    }
    return 0;
}

static bool is_unsignalled(const Thread *thread) {
    return !thread->woken_by;
}

static bool is_cancellable(void) {
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_setcancelstate(state, NULL);
    return state == PTHREAD_CANCEL_ENABLE;
}

int waiter_await(Thread *self, Operation wait, uint64_t deadline, bool may_be_cancelled) {
    wait.kind = EVENT_WAKE;
    wait.must_wait = is_unsignalled;
    sync_begin(self, wait);
    int result = await_signal(self, deadline, may_be_cancelled);
    self->operation.flags |= result ? FLAG_FAILED : 0;
    self->explored.cause = self->woken_by == NEVER ? 0 : self->woken_by;
    sync_end(self, self->explored.cause);
    return result;
}

static int wait_scheduled(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline,
                          uintptr_t pc) {
    Operation operation = {.kind = EVENT_WAIT,
                           .flags = deadline == NEVER ? 0 : FLAG_MAY_FAIL,
                           .object = (uintptr_t)condition,
                           .pc = pc};
    Thread *self = run_enter();
    sync_begin(self, operation);
    sync_end(self, 0);
    self->waiting_on = (uintptr_t)condition;
    self->waiting_since = run.serial;
    self->woken_by = choices_take_fault(CHOICE_WAKE_UP) ? NEVER : 0;
    run_leave(self);

    int failure = mutex_unlock(mutex, pc);
    run_reenter(self);
    int result =
        failure ? failure
                : waiter_await(self, operation, deadline, is_cancellable() && !self->is_unwinding);
    self->waiting_on = 0;
    run_leave(self);
    if (failure) {
        return failure;
    }
    failure = mutex_lock(mutex, CLOCK_REALTIME, NULL, pc);
    if (!self->woken_by && !result) {
        self->is_unwinding = true;
        pthread_testcancel();
    }
    return failure ? failure : result;
}

int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                   const struct timespec *time, uintptr_t pc) {
    if (run_is_scheduled() && !clock_is_valid(time)) {
        return EINVAL;
    }
    // Another process may be the one to signal, so the watchdog has to see to that wait.
    bool is_shared = condition->__data.__wrefs & IS_SHARED && run.touched_outside;
    if (run_is_scheduled() && !is_shared) {
        return wait_scheduled(condition, mutex, clock_at(clock, time), pc);
    }
    return time ? REAL(pthread_cond_clockwait)(condition, mutex, clock, time)
                : REAL(pthread_cond_wait)(condition, mutex);
}

// Of those that began to wait after that serial number.
static Thread *longest_waiter(uintptr_t condition, uint64_t after, uint64_t *count) {
    Thread *longest = NULL;
    *count = 0;
    each_live(thread) {
        if (thread->waiting_on == condition && !thread->woken_by && thread->waiting_since > after) {
            longest = !longest || thread->waiting_since < longest->waiting_since ? thread : longest;
            ++*count;
        }
    }
    return longest;
}

static bool mark_waiter(uintptr_t condition, bool is_choice) {
    uint64_t count = 0;
    uint64_t place = 0;
    Thread *waiter = longest_waiter(condition, 0, &count);
    if (is_choice && count > 1) {
        choices_take(CHOICE_WAITER, NULL, count, &place);
    }
    for (; place; place--) {
        waiter = longest_waiter(condition, waiter->waiting_since, &count);
    }
    if (waiter) {
        waiter->woken_by = run.serial;
        waiter->state = waiter->state == THREAD_BLOCKED ? THREAD_RUNNABLE : waiter->state;
    }
    return waiter != NULL;
}

unsigned waiters_wake(Thread *self, uintptr_t object, unsigned most, uintptr_t pc) {
    sync_begin(
        self,
        (Operation){.kind = most > 1 ? EVENT_BROADCAST : EVENT_SIGNAL, .object = object, .pc = pc});
    sync_end(self, 0);
    unsigned woken = 0;
    while (woken < most && mark_waiter(object, most == 1)) {
        woken++;
    }
    return woken;
}

int condition_signal(pthread_cond_t *condition, bool wakes_all, uintptr_t pc) {
    Thread *self = run_enter();
    if (self) {
        waiters_wake(self, (uintptr_t)condition, wakes_all ? UINT32_MAX : 1, pc);
        run_leave(self);
    } else if (run.active && !current_thread) {
        thread_notice_foreign();
        run.foreign_signal = true;
    }
    return wakes_all ? REAL(pthread_cond_broadcast)(condition)
                     : REAL(pthread_cond_signal)(condition);
}

INTERPOSED int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return condition_wait(condition, mutex, CLOCK_REALTIME, NULL, CALLER);
}

INTERPOSED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      const struct timespec *time) {
    clockid_t clock = condition->__data.__wrefs & IS_MONOTONIC ? CLOCK_MONOTONIC : CLOCK_REALTIME;
    return condition_wait(condition, mutex, clock, time, CALLER);
}

INTERPOSED int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      clockid_t clock, const struct timespec *time) {
    return condition_wait(condition, mutex, clock, time, CALLER);
}

INTERPOSED int pthread_cond_signal(pthread_cond_t *condition) {
    return condition_signal(condition, false, CALLER);
}

INTERPOSED int pthread_cond_broadcast(pthread_cond_t *condition) {
    return condition_signal(condition, true, CALLER);
}
