// Shadow memory: who owns each page and each eight bytes, and their last accesses.
#pragma once

#include "runtime/record/sites.h"

enum {
    GRANULE = 8,
    PAGE_SIZE = 4096,
    CHUNK_SIZE = 1 << 24,
    CHUNK_COUNT = 1 << 24,
    NOBODY = UINT8_MAX, // In place of an owner: several threads have been here.
    TICK_BITS = 64 - 8 - 3 - SITE_SLOT_BITS,
};

// The low byte of Shadow.write.
enum {
    SHADOW_MENTIONED = 1, // The trace has an access of the granule.
    SHADOW_WRITABLE = 2,  // Its owner's next write may be held back.
    // The next such access of another thread is recorded, however busy its site is.
    SHADOW_AWAITS_READ = 4,
    SHADOW_AWAITS_WRITE = 8,
};

// Above its low byte, each word holds an access that is not yet recorded, or 0. The low byte of
// `read` is the owner, or 0.
typedef struct {
    uint64_t read, write;
} Shadow;

typedef struct {
    uint64_t skipped; // As in Shadow: the last access that did not go on to its granule.
    uint8_t owner;    // 0 until it is touched.
    bool has_granules;
} Page;

typedef struct {
    Page pages[CHUNK_SIZE / PAGE_SIZE];
    Shadow granules[CHUNK_SIZE / GRANULE];
} Chunk;

extern Chunk **shadow_chunks;

void shadow_start(void);
// The page's entry. A page that no other thread has touched becomes the thread's own.
Page *shadow_visit_page(const Thread *self, uintptr_t address);
Shadow *shadow_visit(const Thread *self, uintptr_t address);
// Empties the shadow of the range. Returns whether the trace had mentioned any of it.
bool shadow_clear(uintptr_t address, size_t size);

// NULL if nothing near the address has been touched.
static inline Chunk *shadow_chunk_of(uintptr_t address) {
    return shadow_chunks[address / CHUNK_SIZE % CHUNK_COUNT];
}

static inline Page *chunk_page(Chunk *chunk, uintptr_t address) {
    return &chunk->pages[address % CHUNK_SIZE / PAGE_SIZE];
}

static inline Shadow *chunk_granule(Chunk *chunk, uintptr_t address) {
    return &chunk->granules[address % CHUNK_SIZE / GRANULE];
}

static inline uint64_t shadow_pack(const Site *site, uint64_t tick, uintptr_t address) {
    return ((tick << SITE_SLOT_BITS | (uint64_t)(site - sites)) * GRANULE + address % GRANULE) << 8;
}

static inline void shadow_defer(uint64_t *word, uint64_t packed) {
    *word = packed | (uint8_t)*word;
}

static inline Site *packed_site(uint64_t word) {
    return &sites[(word >> 8) / GRANULE % SITE_SLOTS];
}

static inline uint64_t packed_tick(uint64_t word) {
    return run.tick - (run.tick - (word >> (64 - TICK_BITS))) % ((uint64_t)1 << TICK_BITS);
}
