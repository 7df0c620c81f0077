// Barriers and one-time initialisation: the waits that end for a whole group at once.
#include <dlfcn.h>
#include <string.h>

#include "runtime/hooks/hooks.h"
#include "runtime/sched/scheduler.h"

// How glibc's barrier begins. No call tells how many threads it waits for.
typedef struct {
    unsigned arrived, round, count;
    int is_shared;
} BarrierLayout;

static bool release_if_full(uintptr_t barrier, unsigned count) {
    unsigned arrived = 0;
    each_live(thread) {
        arrived += thread->waiting_on == barrier;
    }
    if (arrived < count) {
        return false;
    }
    each_live(thread) {
        if (thread->waiting_on == barrier) {
            thread->waiting_on = 0;
            thread->woken_by = run.serial + 1;
        }
    }
    scheduler_wake(barrier);
    return true;
}

static bool is_kept_at_barrier(const Thread *thread) {
    return thread->waiting_on != 0;
}

INTERPOSED int pthread_barrier_wait(pthread_barrier_t *barrier) {
    BarrierLayout layout = *(const BarrierLayout *)barrier;
    Thread *self = layout.is_shared && run.touched_outside ? NULL : run_enter();
    if (!self) {
        return REAL(pthread_barrier_wait)(barrier);
    }
    Operation operation = {
        .kind = EVENT_BARRIER_ARRIVE, .object = (uintptr_t)barrier, .pc = CALLER};
    sync_begin(self, operation);
    self->waiting_on = (uintptr_t)barrier;
    bool is_last = release_if_full((uintptr_t)barrier, layout.count);
    sync_end(self, layout.count);

    operation.kind = EVENT_BARRIER_LEAVE;
    operation.must_wait = is_kept_at_barrier;
    sync_begin(self, operation);
    while (self->waiting_on) {
        sync_block(self, NEVER);
    }
    self->explored.cause = self->woken_by;
    sync_end(self, 0);
    run_leave(self);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// The states of glibc's pthread_once_t.
enum {
    ONCE_RUNNING = 1,
    ONCE_DONE = 2,
};

// pthread_exit unwinds the stack, which is no operation of the program's.
static bool is_in_unwinder(uintptr_t pc) {
    Dl_info module;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return !sites_is_instrumented(pc) && dladdr((void *)pc, &module) && module.dli_fname &&
           strstr(module.dli_fname, "libgcc_s");
}

static bool is_once_running(const Thread *thread) {
    return *(const pthread_once_t *)thread->operation.object & ONCE_RUNNING;
}

int once_run(pthread_once_t *once, void (*routine)(void), uintptr_t pc) {
    Thread *self = run_enter();
    if (self && is_in_unwinder(pc)) {
        run_leave(self);
        self = NULL;
    }
    if (!self) {
        return REAL(pthread_once)(once, routine);
    }
    Operation operation = {
        .kind = EVENT_ONCE, .must_wait = is_once_running, .object = (uintptr_t)once, .pc = pc};
    sync_begin(self, operation);
    while (*once & ONCE_RUNNING) {
        sync_block(self, NEVER);
    }
    bool is_first = !(*once & ONCE_DONE);
    sync_end(self, 0);
    run_leave(self);
    int result = REAL(pthread_once)(once, routine);
    if (is_first) {
        run_reenter(self);
        // No other thread may run between the real end of the routine and its record.
        self->operation = operation;
        self->operation.kind = EVENT_ONCE_DONE;
        sync_end(self, 0);
        scheduler_wake((uintptr_t)once);
        run_leave(self);
    }
    return result;
}

INTERPOSED int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    return once_run(once, routine, CALLER);
}
