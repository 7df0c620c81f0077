#include "runtime/sched/misuse.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/explore/journal.h"
#include "runtime/record/fault.h"

enum {
    KEPT_BLOCKS = 4096, // The latest are watched.
    KEPT_BYTES = 256 << 20,
    GRAIN = 16,
    FILTER_BITS = 1 << 15,
};

typedef struct {
    uintptr_t block, pc;
    size_t size;
    uint32_t thread;
} Freed;

static WireFault expected;
static Freed freed[KEPT_BLOCKS];
static size_t freed_count, released_count, kept_bytes;
static uint8_t filter[FILTER_BITS / 8]; // A clear bit says that a grain is in no kept block.

void misuse_expect(WireFault fault) {
    expected = fault;
}

bool misuse_is_expected(WireFault fault) {
    return expected == fault || run.is_explored;
}

bool misuse_watches_memory(void) {
    return misuse_is_expected(FAULT_USE_AFTER_FREE);
}

static bool names_memory(unsigned kind) {
    return wire_touches_memory(kind) || (kind >= EVENT_LOCK && kind <= EVENT_BARRIER_ARRIVE);
}

// The program can go on from there, and an explored run does, to what else it may show.
void misuse_note_lock(Thread *self) {
    if (run.is_explored) {
        const Operation *next = &self->operation;
        uintptr_t pc = next->kind == EVENT_END ? self->held[0].pc : next->pc;
        journal_add(
            (Entry){ENTRY_MISUSE, next->kind, .thread = self->number, site_key(site_find(pc))});
    } else if (expected == FAULT_LOCK_MISUSE) {
        fault_halt(FAULT_LOCK_MISUSE, &self, 1);
    }
}

static void add_to_filter(const Freed *kept) {
    for (size_t done = 0; done < kept->size && done < (size_t)FILTER_BITS * GRAIN; done += GRAIN) {
        size_t bit = (kept->block + done) / GRAIN % FILTER_BITS;
        filter[bit / 8] |= 1 << bit % 8;
    }
}

static void release_older_half(void) {
    for (size_t end = (released_count + freed_count + 1) / 2; released_count < end;
         released_count++) {
        kept_bytes -= freed[released_count % KEPT_BLOCKS].size;
        REAL(free)((void *)freed[released_count % KEPT_BLOCKS].block);
    }
    memset(filter, 0, sizeof filter);
    for (size_t i = released_count; i < freed_count; i++) {
        add_to_filter(&freed[i % KEPT_BLOCKS]);
    }
}

bool misuse_may_be_freed(uintptr_t address) {
    size_t bit = address / GRAIN % FILTER_BITS;
    return freed_count && filter[bit / 8] >> bit % 8 & 1;
}

void misuse_check(Thread *self) {
    const Operation *use = &self->operation;
    for (uint32_t i = 0; use->kind == EVENT_END && i < self->held_count; i++) {
        if (!self->held[i].is_robust) {
            misuse_note_lock(self);
        }
    }
    if (!names_memory(use->kind) || !misuse_may_be_freed(use->object)) {
        return;
    }
    for (size_t i = released_count; i < freed_count; i++) {
        const Freed *kept = &freed[i % KEPT_BLOCKS];
        if (use->object - kept->block < kept->size) {
            Operation freeing = {EVENT_WRITE, FLAG_FREE, .object = kept->block, .pc = kept->pc,
                                 .size = kept->size};
            fault_halt_after(FAULT_USE_AFTER_FREE, self, kept->thread, &freeing);
        }
    }
}

bool misuse_keep_freed(Thread *self, void *block, size_t size, uintptr_t pc) {
    if (!misuse_watches_memory()) {
        return false;
    }
    if (freed_count - released_count == KEPT_BLOCKS || kept_bytes > KEPT_BYTES) {
        release_older_half();
    }
    Freed *kept = &freed[freed_count++ % KEPT_BLOCKS];
    *kept = (Freed){(uintptr_t)block, pc, size, self->number};
    kept_bytes += size;
    add_to_filter(kept);
    return true;
}
