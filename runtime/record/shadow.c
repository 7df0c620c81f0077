#include "runtime/record/shadow.h"

#include "runtime/record/log.h"

Chunk **shadow_chunks;

void shadow_start(void) {
    shadow_chunks = system_reserve(CHUNK_COUNT * sizeof(Chunk *));
}

// What a thread did before it created another can't race with that one.
static bool came_before(const Thread *self, const Page *page) {
    return page->owner == self->parent_mark && packed_tick(page->skipped) <= self->birth_tick;
}

static void refine(const Thread *self, Page *page) {
    Site *site = packed_site(page->skipped);
    if (page->skipped && !site->is_shared && !came_before(self, page)) {
        site->is_shared = true;
        site->care = CARE_FIELDS;
        log_note(NOTE_REFINED, site_number(site), 0, 0, 0);
    }
    page->skipped = 0;
    page->owner = NOBODY;
}

Page *shadow_visit_page(const Thread *self, uintptr_t address) {
    if (!shadow_chunk_of(address)) {
        shadow_chunks[address / CHUNK_SIZE % CHUNK_COUNT] = system_reserve(sizeof(Chunk));
    }
    Page *page = chunk_page(shadow_chunk_of(address), address);
    if (!page->owner) {
        page->owner = self->owner_mark;
    } else if (page->owner != self->owner_mark && page->owner != NOBODY) {
        refine(self, page);
    }
    return page;
}

Shadow *shadow_visit(const Thread *self, uintptr_t address) {
    shadow_visit_page(self, address)->has_granules = true;
    return chunk_granule(shadow_chunk_of(address), address);
}

static bool clear_granules(Shadow *first, size_t count) {
    uint64_t flags = 0;
    for (Shadow *shadow = first; shadow < first + count; shadow++) {
        if (shadow->read) {
            flags |= shadow->write;
            *shadow = (Shadow){0};
        }
    }
    return flags & SHADOW_MENTIONED;
}

bool shadow_clear(uintptr_t address, size_t size) {
    bool was_mentioned = false;
    for (uintptr_t at = address, next = 0; at < address + size; at = next) {
        Chunk *chunk = shadow_chunk_of(at);
        next = (at | ((chunk ? PAGE_SIZE : CHUNK_SIZE) - 1)) + 1;
        next = next < address + size ? next : address + size;
        Page *page = chunk ? chunk_page(chunk, at) : NULL;
        if (page && page->has_granules) {
            was_mentioned |=
                clear_granules(chunk_granule(chunk, at), (next - 1) / GRANULE - at / GRANULE + 1);
        }
        if (page && page->owner && next - at == PAGE_SIZE) {
            *page = (Page){0};
        }
    }
    return was_mentioned;
}
