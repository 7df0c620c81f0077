#include "runtime/sched/idle.h"

#include "runtime/explore/server.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/deadlock.h"
#include "runtime/sched/watchdog.h"

enum {
    MOST_POLLED = 1024,
    LONGEST_NAP = 2 * MILLISECOND,
    NAPS_FOR_A_CALL = 25, // How long a call that has no hook may hold up the virtual clock.
};

static struct pollfd polled[MOST_POLLED];

static size_t gather(size_t count, const Operation *operation) {
    for (size_t i = 0; i < operation->descriptor_count && count < MOST_POLLED; i++) {
        polled[count++] = operation->descriptors[i];
    }
    return count;
}

static bool poll_gathered(size_t count, uint64_t nanoseconds) {
    struct timespec limit = to_timespec(nanoseconds);
    return system_call(SYS_ppoll, (long)polled, (long)count, (long)&limit) > 0;
}

static bool is_wait_over(const Thread *thread, bool polls) {
    const Operation *operation = &thread->operation;
    if (thread->pending_signals ||
        (operation->deadline != NEVER && operation->deadline <= clock_now())) {
        return true;
    }
    // An exception may have left the routine, of which nobody is told.
    if (operation->kind == EVENT_ONCE) {
        return !operation->must_wait(thread);
    }
    return polls && operation->descriptor_count &&
           (operation->descriptor_count > MOST_POLLED || poll_gathered(gather(0, operation), 0));
}

void idle_refresh(bool polls) {
    // Which waiter a thread of libc's own meant to wake is not known, so all wake, as POSIX allows.
    bool wakes_all = run.foreign_signal && atomic_exchange(&run.foreign_signal, false);
    each_live(thread) {
        if (thread->state == THREAD_OUTSIDE && thread->theft == THEFT_NOTICED) {
            thread->theft = THEFT_NONE;
            thread->state = THREAD_RUNNABLE;
        }
        bool is_signalled = wakes_all && thread->waiting_on && !thread->woken_by &&
                            thread->operation.kind != EVENT_BARRIER_LEAVE;
        if (is_signalled) {
            thread->woken_by = NEVER;
        }
        if (thread->state == THREAD_BLOCKED && (is_signalled || is_wait_over(thread, polls))) {
            thread->state = THREAD_RUNNABLE;
        }
    }
}

void idle_wait_really(uint64_t nanoseconds) {
    size_t count = 0;
    each_live(thread) {
        count = thread->state == THREAD_BLOCKED ? gather(count, &thread->operation) : count;
    }
    uint64_t start = system_time(CLOCK_MONOTONIC);
    poll_gathered(count, nanoseconds);
    clock_pass(system_time(CLOCK_MONOTONIC) - start);
}

void idle_end_wait(Thread *thread) {
    if (thread->state != THREAD_BLOCKED) {
        return;
    }
    deadlock_check_relocks();
    thread->state = THREAD_RUNNABLE;
    thread->operation.ends_early = true;
    // A test suite's watchdogs must not fire because some sleep was cut short.
    if (thread->operation.kind != EVENT_SLEEP || !run.header->follows_wall_clock) {
        clock_jump_to(thread->operation.deadline);
    }
}

// A process that shares a lock, a semaphore or a condition variable tells nobody when it lets go.
static void retry_shared_objects(void) {
    each_live(thread) {
        unsigned kind = thread->operation.kind;
        bool wakes =
            kind == EVENT_WAKE && !thread->woken_by && system_is_shared(thread->waiting_on);
        thread->woken_by = wakes ? NEVER : thread->woken_by;
        if (thread->state == THREAD_BLOCKED &&
            (wire_is_acquire(kind) || kind == EVENT_SEMAPHORE_WAIT || wakes)) {
            thread->state = THREAD_RUNNABLE;
        }
    }
}

// A program that has reached nothing outside most likely waits for its own threads, on its own
// pipes. So after a moment's patience its virtual clock may jump, as if it had no descriptors.
static bool is_patience_over(bool is_any_outside) {
    static uint64_t last_serial;
    static unsigned naps;
    naps = run.serial == last_serial ? naps + 1 : 0;
    last_serial = run.serial;
    return !run.header->follows_wall_clock && naps >= (is_any_outside ? NAPS_FOR_A_CALL : 1);
}

// An explored run has no user to send it a signal, so it does not wait for one until the time
// limit.
static void end_if_stalled(bool is_any_outside) {
    static uint64_t last_progress;
    static unsigned naps;
    naps = run.serial + run.tick == last_progress ? naps + 1 : 0;
    last_progress = run.serial + run.tick;
    if (naps > (is_any_outside ? NAPS_FOR_A_CALL : 0) && !deadlock_has_outside_wakers(false) &&
        !(is_any_outside && watchdog_sees_work())) {
        server_end_run(ENDING_STALLED);
    }
}

void idle_wait(void) {
    uint64_t earliest = NEVER;
    bool is_any_outside = false;
    bool awaits_outside = false;
    each_live(thread) {
        const Operation *operation = &thread->operation;
        if (thread->state == THREAD_BLOCKED && operation->deadline < earliest) {
            earliest = operation->deadline;
        }
        is_any_outside |= thread->state == THREAD_OUTSIDE;
        awaits_outside |= is_any_outside || operation->descriptor_count;
    }
    bool has_wakers = deadlock_has_outside_wakers(earliest == NEVER && !awaits_outside);
    if (!has_wakers &&
        (!awaits_outside || (earliest != NEVER && is_patience_over(is_any_outside)))) {
        if (earliest == NEVER) {
            deadlock_halt_all();
        }
        deadlock_check_relocks();
        clock_jump_to(earliest);
        return;
    }
    if (run.is_explored && earliest == NEVER) {
        end_if_stalled(is_any_outside);
    }
    uint64_t left = earliest > clock_now() ? earliest - clock_now() : 0;
    idle_wait_really(left < LONGEST_NAP ? left : LONGEST_NAP);
    if (has_wakers) {
        retry_shared_objects();
    }
    idle_refresh(true);
}
