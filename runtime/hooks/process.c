// The start and end of the process, its children, and its processors.
#include <assert.h>
#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/explore/journal.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/network.h"
#include "runtime/record/fault.h"
#include "runtime/sched/scheduler.h"

enum {
    TURNS_BEFORE_EXIT = 8
};

static cpu_set_t allowed, pinned;
static bool is_pinned;
static uint64_t progress_at_exit;

static bool pin_to(unsigned processor) {
    CPU_ZERO(&pinned);
    CPU_SET(processor, &pinned);
    return system_call(SYS_sched_setaffinity, 0, sizeof pinned, (long)&pinned) == 0;
}

void process_pin(void) {
    int processor = sched_getcpu();
    is_pinned = processor >= 0 &&
                system_call(SYS_sched_getaffinity, 0, sizeof allowed, (long)&allowed) > 0 &&
                pin_to((unsigned)processor);
}

void process_move_to(unsigned processor) {
    unsigned present = processor;
    system_call(SYS_getcpu, (long)&present);
    if (is_pinned && present != processor) {
        pin_to(processor);
    }
}

void process_unpin(void) {
    if (is_pinned) {
        is_pinned = false;
        system_call(SYS_sched_setaffinity, 0, sizeof allowed, (long)&allowed);
    }
}

// A program that starts a thread for each processor should start as many as it always does.
INTERPOSED int sched_getaffinity(pid_t process, size_t size, cpu_set_t *processors) {
    int result = REAL(sched_getaffinity)(process, size, processors);
    for (int i = 0; result == 0 && is_pinned && i < CPU_SETSIZE; i++) {
        if (CPU_ISSET(i, &allowed)) {
            CPU_SET_S(i, size, processors);
        }
    }
    return result;
}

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

// These start processes without running fork handlers. A child would inherit the one processor.
static void set_processors_free(bool is_free) {
    run.touched_outside = true;
    if (is_pinned) {
        system_call(SYS_sched_setaffinity, 0, sizeof allowed, (long)(is_free ? &allowed : &pinned));
    }
}

#define STARTING_A_PROCESS(call)     \
    ({                               \
        set_processors_free(true);   \
        __auto_type result = (call); \
        set_processors_free(false);  \
        result;                      \
    })

WRAPPER(int, system, const char *command) {
    return STARTING_A_PROCESS(__real_system(command));
}

WRAPPER(FILE *, popen, const char *command, const char *mode) {
    return STARTING_A_PROCESS(__real_popen(command, mode));
}

#define SPAWN_WRAPPER(name)                                                                     \
    WRAPPER(int, name, pid_t *child, const char *path, const posix_spawn_file_actions_t *files, \
            const posix_spawnattr_t *attributes, char *const arguments[],                       \
            char *const environment[]) {                                                        \
        return STARTING_A_PROCESS(                                                              \
            __real_##name(child, path, files, attributes, arguments, environment));             \
    }

SPAWN_WRAPPER(posix_spawn)
SPAWN_WRAPPER(posix_spawnp)

INTERPOSED int dlclose(void *library) {
    int result = REAL(dlclose)(library);
    Thread *self = run_enter();
    if (self) {
        sites_drop_unloaded();
        run_leave(self);
    }
    return result;
}
