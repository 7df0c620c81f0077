// The life of the process, from `main` to its last destructor.
#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/explore/journal.h"
#include "runtime/hooks/centralized.h"
#include "runtime/hooks/hooks.h"
#include "runtime/record/fault.h"
#include "runtime/sched/scheduler.h"

enum {
    TURNS_BEFORE_EXIT = 8
};

static uint64_t progress_at_exit;

// Threads that nobody joins get a few turns first, or they might never run at all.
static void before_exit(int status, uintptr_t pc) {
    Thread *self = run_enter();
    if (self) {
        sync_begin(self, (Operation){.kind = EVENT_EXIT, .pc = pc});
        for (int i = 0; i < TURNS_BEFORE_EXIT && !run.is_explored && scheduler_yield(self); i++) {
        }
        journal_note_status(status);
        sync_end(self, run.is_explored ? 0 : (uint8_t)status);
        progress_at_exit = run.tick + run.serial;
        run_leave(self);
    }
}

// The last of the program's code to run. Other threads may still see what its exit handlers did.
__attribute__((destructor(101))) static void after_exit(void) {
    Thread *self = run_enter();
    if (self && run.live_count > 1 && progress_at_exit != run.tick + run.serial) {
        sync_begin(self, (Operation){.kind = EVENT_EXIT});
        sync_end(self, 0);
    }
    if (run.is_explored && (self || !run.live_count)) {
        server_note_exit();
    } else if (self) {
        run_leave(self);
    }
}

WRAPPER(int, main, int count, char **arguments, char **environment) {
    run_start(0);
    if (current_thread) {
        current_thread->stack_top = (uintptr_t)__builtin_frame_address(0);
    }
    processes_start(&count, &arguments);
    int status = __real_main(count, arguments, environment);
    processes_exit(status, 0);
    before_exit(status, 0);
    return status;
}

INTERPOSED void exit(int status) {
    before_exit(status, CALLER);
    REAL(exit)(status);
    __builtin_unreachable();
}

INTERPOSED void __assert_fail(const char *condition, const char *file, unsigned line,
                              const char *function) {
    Thread *self = run_enter();
    if (self) {
        fault_report_own(self, FAULT_ASSERTION, 0, condition);
        run_leave(self);
    }
    REAL(__assert_fail)(condition, file, line, function);
    __builtin_unreachable();
}

INTERPOSED int dlclose(void *library) {
    int result = REAL(dlclose)(library);
    Thread *self = run_enter();
    if (self) {
        sites_drop_unloaded();
        run_leave(self);
    }
    return result;
}
