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
    int first_new_descriptor;
    uint64_t changed_actions; // Bit n-1 for signal n.
    struct sigaction actions[NSIG];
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

static bool restore_kernel_state(Snapshot *own) {
    for (; own->changed_actions; own->changed_actions &= own->changed_actions - 1) {
        int number = __builtin_ctzll(own->changed_actions) + 1;
        REAL(sigaction)(number, &own->actions[number], NULL);
    }
    uint64_t pending = 0;
    system_call(SYS_rt_sigpending, (long)&pending, sizeof pending);
    return !pending && system_call(SYS_close_range, own->first_new_descriptor, UINT_MAX) == 0;
}

// Runs on a stack of its own, since the program's is put back too.
static void keep(void) {
    Snapshot *const own = snapshot;
    pages_save(own->pages);
    for (;;) {
        swapcontext(&own->keeper, &own->program);
        berths_vacate();
        if (!restore_kernel_state(own) || !pages_restore(own->pages)) {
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
    snapshot->first_new_descriptor = (int)system_call(SYS_dup, STDIN_FILENO);
    system_call(SYS_close, snapshot->first_new_descriptor);
    getcontext(&snapshot->keeper);
    snapshot->keeper.uc_stack = (stack_t){.ss_sp = snapshot->stack, .ss_size = KEEPER_STACK};
    makecontext(&snapshot->keeper, keep, 0);
    swapcontext(&snapshot->program, &snapshot->keeper);
}

void snapshot_spoil(void) {
    snapshot = NULL;
}

void snapshot_note_closing(int descriptor) {
    if (snapshot && descriptor < snapshot->first_new_descriptor) {
        snapshot_spoil();
    }
}

void snapshot_note_action(int signal_number) {
    uint64_t bit =
        signal_number > 0 && signal_number < NSIG ? (uint64_t)1 << (signal_number - 1) : 0;
    if (snapshot && bit & ~snapshot->changed_actions) {
        snapshot->changed_actions |= bit;
        REAL(sigaction)(signal_number, NULL, &snapshot->actions[signal_number]);
    }
}

void snapshot_return(void) {
    if (!snapshot || run.touched_outside || snapshot->heap_end != sbrk(0)) {
        return;
    }
    Thread *first = berths_thread(0);
    if (pthread_equal(pthread_self(), first->handle)) {
        setcontext(&snapshot->keeper);
    }
    scheduler_dismiss(first);
    system_call(SYS_exit, 0);
}
