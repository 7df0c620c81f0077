// Creating, ending, joining and cancelling threads.
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "runtime/explore/berths.h"
#include "runtime/explore/server.h"
#include "runtime/explore/snapshot.h"
#include "runtime/hooks/centralized.h"
#include "runtime/hooks/hooks.h"
#include "runtime/record/fault.h"
#include "runtime/record/log.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/deadlock.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/spin.h"
#include "runtime/sched/watchdog.h"

static pthread_key_t ending_key;
static _Thread_local bool has_ended;

void thread_notice_foreign(void) {
    if (run.active && !current_thread && !has_ended) {
        run_note_gap(GAP_FOREIGN);
    }
}

// This destructor sets its key again until the last round, so the program's own run before it.
static void end_thread(void *round) {
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(ending_key, (void *)((uintptr_t)round + 1));
        return;
    }
    Thread *self = run_enter();
    if (!self) {
        return;
    }
    self->cancel_requested = false;
    sync_begin(self, (Operation){.kind = EVENT_END});
    sync_end(self, 0);
    self->explored.cause = run.serial;
    if (self->number == 0) {
        snapshot_spoil();
    }
    processes_leave(self);
    sigset_t all;
    sigfillset(&all);
    if (run.live_count > 1) {
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    }
    fault_release_thread(self);
    self->state = THREAD_ENDED;
    run_remove_thread(self);
    scheduler_wake(self->number);
    processes_finish();
    scheduler_pass_on(self);
    has_ended = true;
    current_thread = NULL;
}

// libc hands out the stacks of ended threads again, thread-local variables included.
static void forget_stack(void) {
    pthread_attr_t attributes;
    void *stack = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack, &size);
        pthread_attr_destroy(&attributes);
        memory_forget((uintptr_t)stack, size);
    }
}

void thread_begin(Thread *self) {
    current_thread = self;
    self->kernel_id = gettid();
    self->gate = &thread_gate;
    thread_gate.owner_mark = self->owner_mark;
    if (self->number == 0) {
        pthread_key_create(&ending_key, end_thread);
    } else if (!run.is_explored) {
        forget_stack();
    }
    pthread_setspecific(ending_key, (void *)1);
    fault_prepare_thread(self);
    sync_end(self, 0);
    run_leave(self);
}

static void *run_thread(void *argument) {
    Thread *self = argument;
    current_thread = self;
    self->stack_top = (uintptr_t)__builtin_frame_address(0);
    scheduler_await_turn(self);
    thread_begin(self);
    if (self->start.returns_int) {
        int (*routine)(void *) = (int (*)(void *))(void (*)(void))self->start.routine;
        return (void *)(intptr_t)routine(self->start.argument);
    }
    return self->start.routine(self->start.argument);
}

static void watch_unhooked_calls(void) {
    if (!server_is_self_contained()) {
        watchdog_start();
    }
}

int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, bool returns_int, uintptr_t pc) {
    if (run.is_forked) {
        run_start_again();
    }
    Thread *self = run_enter();
    if (!self) {
        return REAL(pthread_create)(handle, attributes, routine, argument);
    }
    sync_begin(self, (Operation){.kind = EVENT_CREATE, .pc = pc});
    watch_unhooked_calls();
    Thread *child = run_add_thread(self);
    child->start = (ThreadStart){routine, argument, returns_int};
    child->operation.pc = (uintptr_t)routine + 1;
    self->operation.object = child->number;
    int failure = berths_start(child, handle, attributes, run_thread);
    if (failure) {
        run_remove_thread(child);
        run.newest = child->older;
        self->children--;
        sync_fail(self);
    } else {
        child->handle = *handle;
        spin_made_progress(self);
        sync_end(self, 0);
    }
    run_leave(self);
    return failure;
}

void thread_launch(unsigned process, const char *name, void *(*routine)(void *), void *argument) {
    watch_unhooked_calls();
    Thread *first = run_add_thread(NULL);
    first->process = process;
    first->name = wire_hash_path(name);
    first->start = (ThreadStart){routine, argument};
    log_text(NOTE_PROCESS, 0, 0, name);
    if (berths_start(first, &first->handle, NULL, run_thread) != 0) {
        system_give_up("a process could not be started");
    }
}

INTERPOSED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                              void *(*routine)(void *), void *argument) {
    return thread_create(handle, attributes, routine, argument, false, CALLER);
}

void thread_test_cancel(Thread *self) {
    if (self->cancel_requested) {
        Operation interrupted = self->operation;
        run_leave(self);
        pthread_testcancel();
        run_reenter(self);
        self->operation = interrupted;
    }
}

static bool is_joined_too_soon(const Thread *joiner) {
    each_live(thread) {
        if (thread->number == joiner->operation.object) {
            return true;
        }
    }
    return false;
}

static bool await_end(Thread *self, const Thread *other, uint64_t deadline) {
    while (other->state != THREAD_ENDED) {
        thread_test_cancel(self);
        if (deadline == NEVER) {
            deadlock_check_cycle(self);
        }
        if (sync_block(self, deadline) == BLOCK_TIMED_OUT) {
            return other->state == THREAD_ENDED;
        }
    }
    return true;
}

static bool is_joinable(const Thread *thread) {
    pthread_attr_t attributes;
    int state = PTHREAD_CREATE_JOINABLE;
    if (thread->state != THREAD_ENDED && thread->number &&
        pthread_getattr_np(thread->handle, &attributes) == 0) {
        pthread_attr_getdetachstate(&attributes, &state);
        pthread_attr_destroy(&attributes);
    }
    return state == PTHREAD_CREATE_JOINABLE;
}

int thread_join(pthread_t handle, void **result, const struct timespec *time, uintptr_t pc) {
    Thread *self = run_enter();
    Thread *other = self ? run_find_thread(handle) : NULL;
    if (!other || other == self || !is_joinable(other)) {
        if (self) {
            run_leave(self);
        }
        return time ? REAL(pthread_timedjoin_np)(handle, result, time)
                    : REAL(pthread_join)(handle, result);
    }
    sync_begin(self, (Operation){.kind = EVENT_JOIN,
                                 .flags = time ? FLAG_MAY_FAIL : 0,
                                 .must_wait = is_joined_too_soon,
                                 .object = other->number,
                                 .pc = pc});
    int failure = ETIMEDOUT;
    if (await_end(self, other, clock_at(CLOCK_REALTIME, time))) {
        int state = 0;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
        failure = REAL(pthread_join)(handle, result);
        pthread_setcancelstate(state, NULL);
        other->joiner = self;
        self->explored.cause = other->explored.cause;
        sync_end(self, 0);
    } else {
        sync_fail(self);
    }
    run_leave(self);
    return failure;
}

INTERPOSED int pthread_join(pthread_t handle, void **result) {
    return thread_join(handle, result, NULL, CALLER);
}

INTERPOSED int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *time) {
    return thread_join(handle, result, time, CALLER);
}

INTERPOSED int pthread_tryjoin_np(pthread_t handle, void **result) {
    int failure = thread_join(handle, result, &(struct timespec){0}, CALLER);
    return failure == ETIMEDOUT ? EBUSY : failure;
}

static void take_cancellation(int number) {
    (void)number;
    Thread *self = run_enter();
    if (self) {
        run_leave(self);
        pthread_testcancel();
    }
}

// A thread that computes with no hook would never come to notice.
static void interrupt_for_cancellation(const Thread *thread) {
    struct sigaction action = {.sa_handler = take_cancellation, .sa_flags = SA_RESTART};
    snapshot_spoil();
    REAL(sigaction)(NSIG - 2, &action, NULL);
    system_call(SYS_tgkill, getpid(), thread->kernel_id, NSIG - 2);
}

INTERPOSED int pthread_cancel(pthread_t handle) {
    Thread *self = run_enter();
    if (!self) {
        return REAL(pthread_cancel)(handle);
    }
    Thread *other = run_find_thread(handle);
    if (other) {
        sync_begin(self, (Operation){.kind = EVENT_CANCEL, .object = other->number, .pc = CALLER});
        other->cancel_requested = true;
        other->state = other->state == THREAD_BLOCKED ? THREAD_RUNNABLE : other->state;
        sync_end(self, 0);
    }
    int failure = REAL(pthread_cancel)(handle);
    if (other && other->cancels_anywhere && other->state == THREAD_OUTSIDE) {
        interrupt_for_cancellation(other);
    }
    run_leave(self);
    return failure;
}

// A thread must not be cancelled while it waits for the turn, so the scheduler does it instead.
INTERPOSED int pthread_setcanceltype(int type, int *previous) {
    if (!run_is_scheduled() ||
        (type != PTHREAD_CANCEL_DEFERRED && type != PTHREAD_CANCEL_ASYNCHRONOUS)) {
        return REAL(pthread_setcanceltype)(type, previous);
    }
    if (previous) {
        *previous = current_thread->cancels_anywhere ? PTHREAD_CANCEL_ASYNCHRONOUS
                                                     : PTHREAD_CANCEL_DEFERRED;
    }
    current_thread->cancels_anywhere = type == PTHREAD_CANCEL_ASYNCHRONOUS;
    return 0;
}
