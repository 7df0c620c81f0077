#include "runtime/hooks/pinning.h"

#include <sched.h>
#include <spawn.h>
#include <stdio.h>

#include "runtime/hooks/hooks.h"

static cpu_set_t allowed, pinned;
static bool is_pinned;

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
