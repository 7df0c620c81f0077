// Which plain accesses go into the trace.
//
// A site's first accesses are all recorded, so a small program's trace is complete. After that, a
// shadow of each eight bytes keeps their owner and its last read and write, and those are recorded
// only once another thread comes to the same bytes. Private work then costs no trace at all.
// Bytes that change hands under a lock get no owner, since the one access that forgets the lock
// would be hidden by the next.
#pragma once

#include "runtime/record/sites.h"

enum {
    FULLY_RECORDED = 1000,
    GRANULE = 8,
    CHUNK_BITS = 24,
    CHUNK_COUNT = 1 << 24,
};

// Above its low byte, each word holds an access that is not yet recorded, or 0. The low byte of
// `read` is the owner, or 0; that of `write` says whether the trace mentions the granule.
typedef struct {
    uint64_t read, write;
} Shadow;

extern Shadow **shadow_chunks;

void filter_start(void);
// Takes an access of any size that the fast path did not.
void filter_consider(Thread *self, Site *site, const Operation *access);
// Records what is held back for these bytes, because an atomic operation is about to touch them.
void filter_claim(Thread *self, uintptr_t address, size_t size);
// Makes the block a new object, with no past.
void filter_forget(Thread *self, uintptr_t address, size_t size);

static inline Shadow **shadow_chunk_of(uintptr_t address) {
    return &shadow_chunks[address >> CHUNK_BITS & (CHUNK_COUNT - 1)];
}

static inline size_t shadow_index_of(uintptr_t address) {
    return (address & ((1 << CHUNK_BITS) - 1)) / GRANULE;
}

static inline Shadow *shadow_if_owned(const Thread *self, uintptr_t address) {
    Shadow *chunk = *shadow_chunk_of(address);
    size_t index = shadow_index_of(address);
    return chunk && (uint8_t)chunk[index].read == self->owner_mark ? chunk + index : NULL;
}

// Holds back the access of the present tick.
static inline void shadow_defer(Shadow *shadow, const Site *site, uintptr_t address,
                                bool is_write) {
    uint64_t *word = is_write ? &shadow->write : &shadow->read;
    uint64_t access = run.tick << SITE_SLOT_BITS | (uint64_t)(site - sites);
    *word = (access * GRANULE + address % GRANULE) << 8 | (uint8_t)*word;
}

// What `size` bytes hold, if they fit a record's value.
static inline uint64_t memory_value(uintptr_t address, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size && i < sizeof value; i++) {
        value |= (uint64_t)((const volatile uint8_t *)address)[i] << 8 * i;
    }
    return value;
}
