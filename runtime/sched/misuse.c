#include "runtime/sched/misuse.h"

#include "runtime/record/fault.h"

enum {
    KEPT_BLOCKS = 4096 // The latest are watched, and older ones only leak.
};

typedef struct {
    Operation freeing;
    uint32_t thread;
} Freed;

static WireFault expected;
static Freed freed[KEPT_BLOCKS];
static size_t freed_count;

void misuse_expect(WireFault fault) {
    expected = fault;
}

bool misuse_is_expected(WireFault fault) {
    return expected == fault;
}

bool misuse_watches_memory(void) {
    return expected == FAULT_USE_AFTER_FREE;
}

static bool names_memory(unsigned kind) {
    return wire_touches_memory(kind) || (kind >= EVENT_LOCK && kind <= EVENT_BARRIER_ARRIVE);
}

void misuse_check(Thread *self) {
    const Operation *use = &self->operation;
    if (expected == FAULT_LOCK_MISUSE && use->kind == EVENT_END && self->held_count) {
        fault_halt(FAULT_LOCK_MISUSE, &self, 1);
    }
    size_t count = !names_memory(use->kind)    ? 0
                   : freed_count < KEPT_BLOCKS ? freed_count
                                               : KEPT_BLOCKS;
    for (size_t i = 0; i < count; i++) {
        if (use->object - freed[i].freeing.object < freed[i].freeing.size) {
            fault_halt_after(FAULT_USE_AFTER_FREE, self, freed[i].thread, &freed[i].freeing);
        }
    }
}

bool misuse_keep_freed(Thread *self, void *block, size_t size, uintptr_t pc) {
    if (!misuse_watches_memory()) {
        return false;
    }
    freed[freed_count++ % KEPT_BLOCKS] = (Freed){{.kind = EVENT_WRITE,
                                                  .flags = FLAG_FREE,
                                                  .object = (uintptr_t)block,
                                                  .size = size,
                                                  .pc = pc},
                                                 self->number};
    return true;
}

void misuse_note_stray_unlock(Thread *self) {
    if (expected == FAULT_LOCK_MISUSE) {
        fault_halt(FAULT_LOCK_MISUSE, &self, 1);
    }
}
