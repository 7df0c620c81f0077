#include "runtime/sched/deadlock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "runtime/explore/server.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/network.h"
#include "runtime/record/fault.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/watchdog.h"

enum {
    MOST_SIDES = 64,
    RELOCK_PATIENCE = 3600, // In virtual seconds.
};

static bool keeps_out(const Thread *thread, uintptr_t lock, unsigned kind) {
    for (uint32_t i = thread->held_count; i--;) {
        if (thread->held[i].lock == lock && (kind == EVENT_LOCK || !thread->held[i].shared)) {
            return true;
        }
    }
    return false;
}

Thread *deadlock_find_holder(uintptr_t lock, unsigned kind) {
    for (Thread *thread = run.newest; thread; thread = thread->older) {
        if (keeps_out(thread, lock, kind)) {
            return thread;
        }
    }
    return NULL;
}

static bool waits_for_ever(const Thread *thread) {
    const Operation *operation = &thread->operation;
    return thread->state == THREAD_BLOCKED && !(operation->flags & FLAG_MAY_FAIL) &&
           (wire_is_acquire(operation->kind) ||
            (operation->kind == EVENT_JOIN && !thread->cancel_requested));
}

static bool is_awaited_by(const Thread *thread, const Thread *waiter) {
    const Operation *operation = &waiter->operation;
    return operation->kind == EVENT_JOIN ? thread->number == operation->object
                                         : keeps_out(thread, operation->object, operation->kind);
}

static bool is_among(Thread *const *threads, size_t count, const Thread *thread) {
    while (count && threads[count - 1] != thread) {
        count--;
    }
    return count > 0;
}

static void follow_waits(Thread **chain, size_t length, unsigned *budget) {
    each_live(thread) {
        if (!is_awaited_by(thread, chain[length - 1])) {
            continue;
        }
        if (thread == chain[0]) {
            fault_halt(FAULT_DEADLOCK, chain, length);
        }
        if (waits_for_ever(thread) && length < MOST_SIDES && !is_among(chain, length, thread) &&
            *budget) {
            --*budget;
            chain[length] = thread;
            follow_waits(chain, length + 1, budget);
        }
    }
}

void deadlock_check_cycle(Thread *self) {
    // A mutex that is used as a semaphore is locked twice by one thread, and unlocked by another.
    if (is_awaited_by(self, self) && !self->handler_depth) {
        return;
    }
    Thread *chain[MOST_SIDES] = {self};
    unsigned budget = 1000;
    follow_waits(chain, 1, &budget);
}

void deadlock_check_relocks(void) {
    each_live(thread) {
        if (waits_for_ever(thread) && is_awaited_by(thread, thread) &&
            clock_now() - thread->blocked_since > (uint64_t)RELOCK_PATIENCE * SECOND) {
            fault_halt(FAULT_DEADLOCK, &thread, 1);
        }
    }
}

static uint64_t kernel_thread_count(void) {
    struct stat tasks;
    bool known = system_call(SYS_newfstatat, AT_FDCWD, (long)"/proc/self/task", (long)&tasks) == 0;
    return known ? tasks.st_nlink - 2 : 0;
}

// A thread that has ended needs a moment to leave the kernel's count; the first one never does.
static bool has_foreign_threads(void) {
    static bool seen;
    const Thread *self = current_thread;
    bool is_ending = self && self->number != 0 && self->state == THREAD_ENDED;
    uint64_t known =
        run.live_count + watchdog_is_running() + (run.live[0]->number != 0) + is_ending;
    for (int tries = 0; !seen && kernel_thread_count() > known; tries++) {
        seen = tries == 500;
        system_sleep(MILLISECOND);
    }
    return seen;
}

static bool waits_on_shared_object(void) {
    each_live(thread) {
        const Operation *operation = &thread->operation;
        if (operation->kind == EVENT_SEMAPHORE_WAIT ||
            (wire_is_acquire(operation->kind) &&
             !deadlock_find_holder(operation->object, operation->kind))) {
            return true;
        }
    }
    return false;
}

// Another process may have the same memory, whoever started it.
static bool waits_in_shared_memory(void) {
    each_live(thread) {
        const Operation *operation = &thread->operation;
        bool has_address = operation->kind >= EVENT_LOCK && operation->kind <= EVENT_BARRIER_LEAVE;
        if (has_address && system_is_shared(operation->object) &&
            !(wire_is_acquire(operation->kind) &&
              deadlock_find_holder(operation->object, operation->kind))) {
            run.touched_outside = true;
            return true;
        }
    }
    return false;
}

static bool is_alarm_due(void) {
    struct itimerval timer = {0};
    system_call(SYS_getitimer, ITIMER_REAL, (long)&timer);
    return signals_is_handled(SIGALRM) && (timer.it_value.tv_sec || timer.it_value.tv_usec);
}

// A handler of any signal may post a semaphore, or end a sleep.
static bool may_be_woken_by_a_handler(void) {
    bool is_interruptible = false;
    each_live(thread) {
        unsigned kind = thread->operation.kind;
        is_interruptible |= kind == EVENT_SEMAPHORE_WAIT || kind == EVENT_SLEEP;
    }
    for (int number = 1; is_interruptible && number < NSIG; number++) {
        if (signals_is_handled(number) && !fault_is_crash_signal(number)) {
            return true;
        }
    }
    return false;
}

bool deadlock_has_outside_wakers(bool last_resort) {
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGCHLD, SIGIO};
    if (network_get()) {
        return false;
    }
    if (run.header->gaps & GAP_FOREIGN || is_alarm_due()) {
        return true;
    }
    if (!last_resort) {
        return run.touched_outside;
    }
    bool wants_lock = false;
    each_live(thread) {
        wants_lock |= wire_is_acquire(thread->operation.kind);
    }
    for (size_t i = 0; i < sizeof requests / sizeof *requests && !wants_lock; i++) {
        if (signals_is_handled(requests[i])) {
            return true;
        }
    }
    return may_be_woken_by_a_handler() || waits_in_shared_memory() ||
           (run.touched_outside && waits_on_shared_object()) ||
           (!server_is_self_contained() && has_foreign_threads());
}

void deadlock_halt_all(void) {
    Thread *sides[MOST_SIDES];
    size_t count = 0;
    if (network_get()) {
        network_excuse_idlers();
    }
    each_live(thread) {
        if (thread->is_idle) {
            continue;
        }
        const Operation *operation = &thread->operation;
        Thread *holder = wire_is_acquire(operation->kind)
                             ? deadlock_find_holder(operation->object, operation->kind)
                             : NULL;
        if (count + 2 > MOST_SIDES) {
            break;
        }
        sides[count++] = thread;
        if (holder && holder->state == THREAD_ENDED && !is_among(sides, count, holder)) {
            sides[count++] = holder;
        }
    }
    fault_halt(FAULT_DEADLOCK, sides, count);
}
