// Which plain accesses go into the trace.
//
// A site's first accesses are all recorded, so a small program's trace is complete. After that, a
// shadow of each eight bytes keeps their owner and its last read and write, and those are recorded
// only once another thread comes to the same bytes. Private work then costs no trace at all.
// Bytes that change hands under a lock get no owner, since the one access that forgets the lock
// would be hidden by the next. A site that has long met no other thread checks only that the page
// is its thread's, until one comes to such a page.
#pragma once

#include "runtime/record/shadow.h"

enum {
    FULLY_RECORDED = 1000
};

// Sites with no more SiteCare than this are not looked at just now.
extern uint8_t filter_skipped_care;

void filter_start(void);
// The site is one of those that the scheduler looks at every so often.
void filter_probe(Site *site);
// Takes an access of any size that filter_absorbs did not.
void filter_consider(Thread *self, Site *site, const Operation *access);
// Records what is held back for these bytes, because an atomic operation is about to touch them.
void filter_claim(Thread *self, uintptr_t address, size_t size);
// Has the next access of these bytes enter the runtime, whoever makes it.
void filter_disown(Thread *self, uintptr_t address, size_t size);
// Makes the block a new object, with no past.
void filter_forget(uintptr_t address, size_t size);

// Takes the access of the next tick, if that needs no record.
static inline __attribute__((always_inline)) bool filter_absorbs(const Site *site,
                                                                 uintptr_t address, bool is_write) {
    if (site->care <= filter_skipped_care) {
        return true;
    }
    Chunk *chunk = shadow_chunk_of(address);
    if (!chunk) {
        return false;
    }
    Page *page = chunk_page(chunk, address);
    if (__builtin_expect(site->care == CARE_PAGES && page->owner == thread_gate.owner_mark, 1)) {
        page->skipped = shadow_pack(site, run.tick, 0);
        return true;
    }
    Shadow *shadow = chunk_granule(chunk, address);
    if (site->care == CARE_FULL || (uint8_t)shadow->read != thread_gate.owner_mark ||
        (is_write && !(shadow->write & SHADOW_WRITABLE))) {
        return false;
    }
    shadow_defer(is_write ? &shadow->write : &shadow->read,
                 shadow_pack(site, run.tick + 1, address));
    return true;
}
