#include "runtime/run.h"

#include "runtime/ancestry.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/explore/berths.h"
#include "runtime/explore/explorer.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/pinning.h"
#include "runtime/record/fault.h"
#include "runtime/record/filter.h"
#include "runtime/record/log.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/policy.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/watchdog.h"

enum {
    MOST_LIVE_THREADS = 1 << 20
};

Run run;
_Thread_local Thread *current_thread;
_Thread_local Gate thread_gate;

Thread *run_add_thread(Thread *parent) {
    uint32_t number = run.newest ? run.newest->number + 1 : 0;
    Thread *thread = berths_admit(number);
    thread = thread ? thread : system_reserve(sizeof *thread);
    thread->busy = true;
    thread->number = number;
    thread->explored.cause = parent ? run.serial + 1 : 0;
    thread->owner_mark = (uint8_t)(1 + thread->number % (UINT8_MAX - 1));
    thread->name = parent ? wire_child_name(parent->name, ++parent->children) : 0;
    thread->parent_mark = parent ? parent->owner_mark : 0;
    thread->birth_tick = run.tick;
    thread->process = parent ? parent->process : 0;
    thread->operation.kind = EVENT_START;
    thread->older = run.newest;
    policy_admit(thread);
    run.newest = thread;
    run.live[run.live_count] = thread;
    run.live_count++;
    return thread;
}

void run_remove_thread(const Thread *thread) {
    Thread **slot = run.live;
    while (*slot != thread) {
        slot++;
    }
    for (; *slot; slot++) {
        slot[0] = slot[1];
    }
    run.live_count--;
}

Thread *run_find_thread(pthread_t handle) {
    for (Thread *thread = run.newest; thread; thread = thread->older) {
        if (pthread_equal(thread->handle, handle)) {
            return thread->joiner ? NULL : thread;
        }
    }
    return NULL;
}

void run_notice_theft(Thread *self) {
    int asked = THEFT_ASKED;
    if (!atomic_compare_exchange_strong(&self->theft, &asked, THEFT_NONE) && asked == THEFT_DONE) {
        self->theft = THEFT_NOTICED;
        scheduler_await_turn(self);
    }
}

// The kernel delivers them, so masks, alternate stacks and contexts are as the program expects.
void run_raise_pending_signals(Thread *self) {
    for (uint64_t pending; (pending = self->pending_signals);) {
        int number = __builtin_ctzll(pending) + 1;
        siginfo_t details = self->signal_details[number];
        self->pending_signals &= ~((uint64_t)1 << (number - 1));
        system_call(SYS_rt_tgsigqueueinfo, getpid(), self->kernel_id, number, (long)&details);
    }
}

static void after_fork_in_parent(void) {
    run.touched_outside = true;
}

static void after_fork_in_child(void) {
    current_thread = NULL;
    thread_gate.open_until = 0;
    run.is_forked |= run.active && !run.is_explored;
    run.active = run.is_explored = false;
    process_unpin();
}

static void schedule_first_thread(void) {
    policy_start(run.header->seed);
    Thread *self = run_add_thread(NULL);
    self->handle = pthread_self();
    run.holder = self;
    run.active = true;
    plan_start(log_is_planned());
    thread_begin(self);
}

void run_start(uintptr_t pc) {
    static bool started;
    if (started) {
        return;
    }
    started = true;
    int saved = errno;
    const char *path = ancestry_find_trace();
    if (path && log_claim(path, secure_getenv(BOARD_VARIABLE) != NULL)) {
        run.live = system_reserve(MOST_LIVE_THREADS * sizeof(Thread *));
        system_find_all();
        process_pin();
        // One thread runs at a time, and with one heap a replay has the addresses of its run.
        mallopt(M_ARENA_MAX, 1);
        server_attach();
        sites_add_module(pc);
        fault_start();
        if (run.is_explored) {
            server_serve();
            explorer_start();
        } else {
            filter_start();
        }
        clock_start();
        pthread_atfork(NULL, after_fork_in_parent, after_fork_in_child);
        schedule_first_thread();
    }
    errno = saved;
}

void run_start_again(void) {
    int saved = errno;
    run.is_forked = false;
    if (log_claim_again()) {
        run = (Run){.header = run.header,
                    .live = system_reserve(MOST_LIVE_THREADS * sizeof(Thread *)),
                    .touched_outside = true};
        process_pin();
        sites_start_again();
        filter_start();
        watchdog_forget();
        schedule_first_thread();
    }
    errno = saved;
}
