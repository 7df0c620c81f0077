#include "runtime/hooks/centralized.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/explore/journal.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/network.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/scheduler.h"

typedef int Main(int count, char **arguments, char **environment);

// clang-format off
#define OTHER_PROCESSES(X) \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
// clang-format on
#define DECLARE_MAIN(number) \
    __attribute__((weak, visibility("default"))) Main heddle_process_##number;
#define NAME_MAIN(number) heddle_process_##number,
OTHER_PROCESSES(DECLARE_MAIN)

typedef struct {
    Main *main;
    int count;
    char **arguments;
} Process;

static int first_status;

static bool has_processes(void) {
    return network_get() && network_get()->settings.process_count > 1;
}

static char **copy_words(char **words, int count) {
    return memcpy(system_reserve((size_t)(count + 1) * sizeof *words), words,
                  (size_t)count * sizeof *words);
}

static void *run_process(void *argument) {
    const Process *process = argument;
    optind = 1;
    processes_exit(process->main(process->count, process->arguments, environ), 0);
    return NULL;
}

void processes_start(int *count, char ***arguments) {
    static Main *const mains[NET_PROCESSES] = {NULL, OTHER_PROCESSES(NAME_MAIN)};
    static Process processes[NET_PROCESSES];
    Thread *self = has_processes() ? run_enter() : NULL;
    if (!self) {
        return;
    }
    unsigned process_count = network_get()->settings.process_count;
    for (unsigned i = process_count; --i;) {
        int own_count = (int)plan_word_count(i);
        *count -= own_count;
        processes[i] = (Process){mains[i], own_count, copy_words(*arguments + *count, own_count)};
    }
    *arguments = copy_words(*arguments, *count);
    for (unsigned i = 1; i < process_count; i++) {
        thread_launch(i, processes[i].arguments[0], run_process, &processes[i]);
    }
    run_leave(self);
}

void processes_finish(void) {
    if (has_processes() && !run.live_count) {
        current_thread = NULL;
        REAL(exit)(first_status);
    }
}

void processes_exit(int status, uintptr_t pc) {
    Thread *self = has_processes() ? run_enter() : NULL;
    if (!self) {
        return;
    }
    sync_begin(self, (Operation){.kind = EVENT_EXIT, .pc = pc});
    sync_end(self, 0);
    first_status = self->process ? first_status : status;
    if (!self->process) {
        journal_note_status(status);
    }
    for (uint32_t i = run.live_count; i--;) {
        if (run.live[i]->process == self->process) {
            if (run.live[i] != self && run.live[i]->state == THREAD_RUNNABLE) {
                journal_note_unseen(UNSEEN_OUTSIDE);
            }
            run.live[i]->state = THREAD_ENDED;
            run_remove_thread(run.live[i]);
        }
    }
    network_end_process(self->process);
    processes_finish();
    scheduler_pass_on(self);
    for (;;) {
        scheduler_await_turn(self);
    }
}

void processes_leave(const Thread *self) {
    bool is_last = has_processes();
    each_live(thread) {
        is_last &= thread == self || thread->process != self->process;
    }
    if (is_last) {
        network_end_process(self->process);
    }
}

// Each of these ends only the caller's process.
#define ENDING(name)                                       \
    EXPORTED _Noreturn void heddle_net_##name(int status); \
    void heddle_net_##name(int status) {                   \
        processes_exit(status, CALLER);                    \
        exit(status);                                      \
    }

ENDING(exit)
ENDING(_exit)
ENDING(_Exit)
ENDING(err)
ENDING(errx)
