#include "runtime/explore/snapshot.h"

#include <execinfo.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/explore/berths.h"
#include "runtime/explore/pages.h"
#include "runtime/sched/scheduler.h"

enum {
    HEAP_ROOM = 16 << 20, // A run that needs more moves the break, and is not restored.
    KEEPER_STACK = 128 << 10,
};

// It lies in memory that is not put back.
typedef struct {
    ucontext_t program, keeper;
    void (*between_runs)(void);
    Pages *pages;
    void *heap_end;
    char stack[KEEPER_STACK];
} Snapshot;

static Snapshot *snapshot;

void snapshot_prepare(void) {
    void *frame = NULL;
    backtrace(&frame, 1); // Loads the unwinder that pthread_exit uses.
    system_call(SYS_prctl, PR_SET_THP_DISABLE, 1);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    void *volatile room = REAL(malloc)(HEAP_ROOM);
    free(room);
}

// Runs on a stack of its own, since the program's is put back too.
static void keep(void) {
    Snapshot *const own = snapshot;
    pages_save(own->pages);
    for (;;) {
        swapcontext(&own->keeper, &own->program);
        berths_vacate();
        if (!pages_restore(own->pages)) {
            _exit(0);
        }
        own->between_runs();
    }
}

void snapshot_take(void (*between_runs)(void)) {
    Pages *pages = pages_list(__builtin_frame_address(0));
    if (!pages || !berths_open()) {
        return;
    }
    snapshot = system_reserve(sizeof *snapshot);
    snapshot->between_runs = between_runs;
    snapshot->pages = pages;
    snapshot->heap_end = sbrk(0);
    getcontext(&snapshot->keeper);
    snapshot->keeper.uc_stack = (stack_t){.ss_sp = snapshot->stack, .ss_size = KEEPER_STACK};
    makecontext(&snapshot->keeper, keep, 0);
    swapcontext(&snapshot->program, &snapshot->keeper);
}

void snapshot_spoil(void) {
    snapshot = NULL;
}

bool snapshot_is_kept(void) {
    return snapshot && !run.touched_outside;
}

void snapshot_return(void) {
    if (!snapshot_is_kept() || snapshot->heap_end != sbrk(0)) {
        return;
    }
    Thread *first = berths_thread(0);
    if (pthread_equal(pthread_self(), first->handle)) {
        setcontext(&snapshot->keeper);
    }
    scheduler_dismiss(first);
    system_call(SYS_exit, 0);
}
