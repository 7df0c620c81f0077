#include "runtime/sched/watchdog.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <stdio.h>
#include <string.h>

#include "runtime/explore/journal.h"
#include "runtime/explore/snapshot.h"
#include "runtime/sched/scheduler.h"

enum {
    ROUND = 4 * MILLISECOND,
    ROUNDS_OF_COMPUTING = 500, // How long a thread may compute without a hook: it may be spinning.
};

static bool is_running;

// Processor time can't tell: a thread on a loaded machine gets none either.
static bool is_asleep_in_kernel(const Thread *thread) {
    char path[64];
    char status[512];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread->kernel_id);
    system_read_file(path, status, sizeof status);
    const char *name_end = strrchr(status, ')');
    return name_end && name_end[1] && name_end[2] == 'S';
}

static uint64_t progress(void) {
    return *(volatile uint64_t *)&run.tick + *(volatile uint64_t *)&run.serial;
}

// The holder marks itself busy and then looks for a theft, with no fence between. The system-wide
// barrier here makes up for that, so one of the two always sees the other. Most accesses look only
// at the gate, which the holder can't open again without seeing the theft.
static bool take_turn(Thread *holder) {
    holder->theft = THEFT_ASKED;
    system_call(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    int asked = THEFT_ASKED;
    bool is_outside = !holder->busy && run.holder == holder;
    if (is_outside) {
        holder->gate->open_until = 0;
    }
    return atomic_compare_exchange_strong(&holder->theft, &asked,
                                          is_outside ? THEFT_DONE : THEFT_NONE) &&
           is_outside;
}

// Assembly may end a thread unseen, and unmap its stack, where its gate was.
static bool has_vanished(const Thread *holder) {
    return system_call(SYS_tgkill, system_call(SYS_getpid), holder->kernel_id, 0) == -ESRCH &&
           !holder->busy && run.holder == holder;
}

static void end_vanished(Thread *holder) {
    holder->busy = true;
    holder->operation = (Operation){.kind = EVENT_END};
    sync_end(holder, 0);
    holder->state = THREAD_ENDED;
    run_remove_thread(holder);
    scheduler_wake(holder->number);
    scheduler_pass_on(holder);
}

static void *keep_watch(void *unused) {
    uint64_t last_progress = 0;
    unsigned quiet_rounds = 0;
    while (run.live_count) {
        system_sleep(ROUND);
        Thread *holder = run.holder;
        bool is_quiet = progress() == last_progress && !holder->busy && run.live_count > 1;
        quiet_rounds = is_quiet ? quiet_rounds + 1 : 0;
        last_progress = progress();
        if (is_quiet && has_vanished(holder)) {
            end_vanished(holder);
        } else if (is_quiet &&
                   (quiet_rounds > ROUNDS_OF_COMPUTING || is_asleep_in_kernel(holder)) &&
                   take_turn(holder)) {
            journal_note_unseen(UNSEEN_OUTSIDE);
            holder->state = THREAD_OUTSIDE;
            holder->operation = (Operation){.kind = EVENT_YIELD, .deadline = NEVER};
            scheduler_pass_on(holder);
            quiet_rounds = 0;
        }
    }
    return unused;
}

void watchdog_start(void) {
    if (is_running) {
        return;
    }
    snapshot_spoil();
    system_call(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    sigset_t all;
    pthread_attr_t attributes;
    pthread_t handle;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    is_running = REAL(pthread_create)(&handle, &attributes, keep_watch, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

void watchdog_ensure(void) {
    Thread *self = run_enter();
    if (self) {
        watchdog_start();
        run_leave(self);
    }
}

void watchdog_forget(void) {
    is_running = false;
}

bool watchdog_is_running(void) {
    return is_running;
}

bool watchdog_sees_work(void) {
    each_live(thread) {
        if (thread->state == THREAD_OUTSIDE && !is_asleep_in_kernel(thread)) {
            return true;
        }
    }
    return false;
}
