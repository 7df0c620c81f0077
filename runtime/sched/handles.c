#include "runtime/sched/handles.h"

#include <fcntl.h>

#include "runtime/record/fault.h"
#include "runtime/sched/misuse.h"

enum {
    WATCHED_DESCRIPTORS = 1024,
    WATCHED_OBJECTS = 128, // The latest.
};

typedef struct {
    uintptr_t object, pc;
    const Thread *thread;
} Closing;

static Closing descriptors[WATCHED_DESCRIPTORS];
static Closing objects[WATCHED_OBJECTS];
static size_t object_count;

static void halt(Thread *self, const Closing *closing) {
    Operation cause = {.kind = EVENT_USE, .object = closing->object, .pc = closing->pc};
    fault_halt_after(FAULT_TYPESTATE, self, closing->thread->number, &cause);
}

void handles_close_descriptor(const Thread *self, int descriptor) {
    if (descriptor >= 0 && descriptor < WATCHED_DESCRIPTORS &&
        misuse_is_expected(FAULT_TYPESTATE)) {
        descriptors[descriptor] = (Closing){WIRE_DESCRIPTORS, self->operation.pc, self};
    }
}

void handles_close_object(const Thread *self, uintptr_t object) {
    if (misuse_is_expected(FAULT_TYPESTATE)) {
        objects[object_count++ % WATCHED_OBJECTS] = (Closing){object, self->operation.pc, self};
    }
}

void handles_check_descriptor(Thread *self, int descriptor) {
    if (descriptor >= 0 && descriptor < WATCHED_DESCRIPTORS && descriptors[descriptor].pc &&
        descriptors[descriptor].thread != self && descriptors[descriptor].thread->joiner != self &&
        system_call(SYS_fcntl, descriptor, F_GETFD) < 0) {
        self->operation.size = (size_t)descriptor;
        halt(self, &descriptors[descriptor]);
    }
}

void handles_check_object(Thread *self, uintptr_t object) {
    for (size_t age = 1; age <= object_count && age <= WATCHED_OBJECTS; age++) {
        if (objects[(object_count - age) % WATCHED_OBJECTS].object == object) {
            halt(self, &objects[(object_count - age) % WATCHED_OBJECTS]);
        }
    }
}

bool handles_keep_block(const void *block) {
    return object_count &&
           objects[(object_count - 1) % WATCHED_OBJECTS].object == (uintptr_t)block &&
           current_thread->closes_stream;
}
