// Futexes, on which programs and C++'s library build locks of their own. To the scheduler a futex
// is a condition variable with no mutex.
#include <errno.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <unistd.h>

#include "runtime/explore/journal.h"
#include "runtime/explore/snapshot.h"
#include "runtime/hooks/hooks.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/watchdog.h"

typedef struct {
    _Atomic uint32_t *word;
    long operation, value;
    const struct timespec *time;
    long other_word, bits;
} FutexCall;

static uint64_t deadline_of(const FutexCall *call) {
    clockid_t clock = call->operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return (call->operation & FUTEX_CMD_MASK) == FUTEX_WAIT ? clock_after(call->time)
                                                            : clock_at(clock, call->time);
}

static long wait_on_futex(const FutexCall *call, uintptr_t pc) {
    Thread *self = run_enter();
    uint64_t deadline = deadline_of(call);
    Operation wait = {.kind = EVENT_WAIT,
                      .flags = deadline == NEVER ? 0 : FLAG_MAY_FAIL,
                      .object = (uintptr_t)call->word,
                      .pc = pc};
    sync_begin(self, wait);
    int failure = EAGAIN;
    if (*call->word == (uint32_t)call->value) {
        sync_end(self, 0);
        self->waiting_on = wait.object;
        self->waiting_since = run.serial;
        self->woken_by = 0;
        failure = waiter_await(self, wait, deadline, false);
        self->waiting_on = 0;
    } else {
        sync_fail(self);
    }
    run_leave(self);
    errno = failure ? failure : errno;
    return failure ? -1 : 0;
}

static unsigned wake_from_futex(const FutexCall *call, unsigned most, uintptr_t pc) {
    Thread *self = run_enter();
    unsigned woken = self ? waiters_wake(self, (uintptr_t)call->word, most, pc) : 0;
    if (self) {
        run_leave(self);
    } else if (run.active && !current_thread) {
        run.foreign_signal = true;
    }
    return woken;
}

// What the call does is not known, so an explored run can't be undone, and it may block.
static void expect_anything(void) {
    if (run_is_scheduled() && run.is_explored) {
        snapshot_spoil();
        journal_note_unseen(UNSEEN_CALLS);
        watchdog_ensure();
    }
}

static long call_futex(const FutexCall *call, uintptr_t pc) {
    int command = (int)call->operation & FUTEX_CMD_MASK;
    bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
    // Another process may be the one to wake it, so the watchdog has to see to that wait.
    bool is_shared =
        !(call->operation & FUTEX_PRIVATE_FLAG) && system_is_shared((uintptr_t)call->word);
    run.touched_outside |= is_shared;
    if (waits && run_is_scheduled() && !is_shared && clock_is_valid(call->time)) {
        return wait_on_futex(call, pc);
    }
    unsigned woken = 0;
    if (command == FUTEX_WAKE) {
        woken = wake_from_futex(call, (unsigned)call->value, pc);
    } else {
        expect_anything();
        // Whom the other commands wake or move is not followed, but any wait may end early.
        woken = waits ? 0 : wake_from_futex(call, UINT32_MAX, pc);
    }
    long result = REAL(syscall)(SYS_futex, call->word, call->operation, call->value, call->time,
                                call->other_word, call->bits);
    return result < 0 ? result : result + woken;
}

INTERPOSED long syscall(long number, ...) {
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++) {
        given[i] = va_arg(arguments, long);
    }
    va_end(arguments);
    if (number == SYS_futex) {
        return call_futex(&(FutexCall){(_Atomic uint32_t *)given[0], given[1], given[2],
                                       (const struct timespec *)given[3], given[4], given[5]},
                          CALLER);
    }
    if (number != SYS_gettid) {
        expect_anything();
    }
    return REAL(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
