// Semaphores. The real one keeps the count.
#include <errno.h>
#include <semaphore.h>

#include "runtime/hooks/hooks.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/scheduler.h"

static uint64_t value_of(sem_t *semaphore) {
    int value = 0;
    REAL(sem_getvalue)(semaphore, &value);
    return value > 0 ? (uint64_t)value : 0;
}

static bool is_empty(const Thread *thread) {
    return value_of((sem_t *)thread->operation.object) == 0;
}

static int await_post(Thread *self, sem_t *semaphore, uint64_t deadline) {
    for (BlockEnd end = BLOCK_WOKEN;; end = sync_block(self, deadline)) {
        if (deadline) {
            thread_test_cancel(self);
        }
        if (REAL(sem_trywait)(semaphore) == 0) {
            return 0;
        }
        if (end == BLOCK_TIMED_OUT || (end == BLOCK_INTERRUPTED && !self->restarts_calls)) {
            return end == BLOCK_TIMED_OUT ? ETIMEDOUT : EINTR;
        }
    }
}

// A deadline of 0 makes it a try, which fails with `when_late`.
static int take(sem_t *semaphore, uint64_t deadline, int when_late, uintptr_t pc) {
    int saved = errno;
    Thread *self = run_enter();
    sync_begin(self, (Operation){.kind = EVENT_SEMAPHORE_WAIT,
                                 .flags = deadline == NEVER ? 0 : FLAG_MAY_FAIL,
                                 .must_wait = is_empty,
                                 .object = (uintptr_t)semaphore,
                                 .pc = pc});
    int failure = await_post(self, semaphore, deadline);
    if (failure) {
        sync_fail(self);
    } else {
        sync_end(self, value_of(semaphore) + 1);
    }
    run_leave(self);
    errno = failure == ETIMEDOUT ? when_late : failure ? failure : saved;
    return failure ? -1 : 0;
}

static int take_by(sem_t *semaphore, clockid_t clock, const struct timespec *time, uintptr_t pc) {
    if (!run_is_scheduled() || !clock_is_valid(time)) {
        return REAL(sem_clockwait)(semaphore, clock, time);
    }
    return take(semaphore, clock_at(clock, time), ETIMEDOUT, pc);
}

INTERPOSED int sem_wait(sem_t *semaphore) {
    return run_is_scheduled() ? take(semaphore, NEVER, 0, CALLER) : REAL(sem_wait)(semaphore);
}

INTERPOSED int sem_trywait(sem_t *semaphore) {
    return run_is_scheduled() ? take(semaphore, 0, EAGAIN, CALLER) : REAL(sem_trywait)(semaphore);
}

INTERPOSED int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    return take_by(semaphore, CLOCK_REALTIME, time, CALLER);
}

INTERPOSED int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    return take_by(semaphore, clock, time, CALLER);
}

INTERPOSED int sem_getvalue(sem_t *semaphore, int *value) {
    Thread *self = run_enter();
    if (self) {
        scheduler_use_point(
            self, &(Operation){.kind = EVENT_USE, .object = (uintptr_t)semaphore, .pc = CALLER});
        run_leave(self);
    }
    return REAL(sem_getvalue)(semaphore, value);
}

INTERPOSED int sem_post(sem_t *semaphore) {
    Thread *self = run_enter();
    if (!self) {
        thread_notice_foreign();
        return REAL(sem_post)(semaphore);
    }
    sync_begin(
        self,
        (Operation){.kind = EVENT_SEMAPHORE_POST, .object = (uintptr_t)semaphore, .pc = CALLER});
    uint64_t before = value_of(semaphore);
    int result = REAL(sem_post)(semaphore);
    if (result == 0) {
        scheduler_wake((uintptr_t)semaphore);
        sync_end(self, before);
    } else {
        sync_fail(self);
    }
    run_leave(self);
    return result;
}
