#include "runtime/record/filter.h"

#include "runtime/record/log.h"

enum {
    MOST_RECORDED = 50000, // For one site.
    NOBODY = UINT8_MAX,    // In place of an owner.
    LONGEST_DEFERRED = 256,
    LONGEST_SCAN = 4096, // Of a long range, only this much shadow is visited.
    TICK_BITS = 64 - 8 - 3 - SITE_SLOT_BITS,
};

Shadow **shadow_chunks;

void filter_start(void) {
    shadow_chunks = system_reserve(CHUNK_COUNT * sizeof(Shadow *));
}

static Shadow *shadow_of(uintptr_t address) {
    Shadow **chunk = shadow_chunk_of(address);
    if (!*chunk) {
        *chunk = system_reserve(((size_t)1 << CHUNK_BITS) / GRANULE * sizeof(Shadow));
    }
    return *chunk + shadow_index_of(address);
}

static bool takes_more(Site *site) {
    if (site->recorded >= MOST_RECORDED) {
        run.header->gaps |= GAP_SAMPLED;
        return false;
    }
    site->recorded++;
    return true;
}

static void record_deferred(uint64_t word, WireKind kind, uintptr_t granule) {
    uint64_t access = word >> 8;
    Site *site = &sites[access / GRANULE & (SITE_SLOTS - 1)];
    if (!access || !takes_more(site)) {
        return;
    }
    uint64_t offset = access % GRANULE;
    uint64_t age = (run.tick - (access / GRANULE >> SITE_SLOT_BITS)) % ((uint64_t)1 << TICK_BITS);
    log_record(&(WireRecord){(uint8_t)kind, FLAG_NO_VALUE, site_number(site), run.tick - age,
                             granule + offset, site->size ? site->size : GRANULE - offset});
}

static uintptr_t first_granule(uintptr_t address) {
    return address - address % GRANULE;
}

static uintptr_t scan_end(uintptr_t address, size_t size) {
    return address + (size < LONGEST_SCAN ? size : LONGEST_SCAN);
}

static bool is_anothers(const Thread *self, const Shadow *shadow) {
    return shadow->read && (uint8_t)shadow->read != self->owner_mark;
}

static void claim(Thread *self, uintptr_t address, size_t size, bool may_leave_unowned) {
    for (uintptr_t at = first_granule(address); at < scan_end(address, size); at += GRANULE) {
        Shadow *shadow = shadow_of(at);
        bool is_guarded =
            (uint8_t)shadow->read == NOBODY || (self->held_count && is_anothers(self, shadow));
        record_deferred(shadow->read, EVENT_READ, at);
        record_deferred(shadow->write, EVENT_WRITE, at);
        *shadow = (Shadow){is_guarded && may_leave_unowned ? NOBODY : self->owner_mark, 1};
    }
}

void filter_claim(Thread *self, uintptr_t address, size_t size) {
    if (!run.is_explored) {
        claim(self, address, size, false);
    }
}

static bool defer(const Thread *self, const Site *site, uintptr_t address, bool is_write) {
    Shadow *shadow = shadow_of(address);
    if (is_anothers(self, shadow)) {
        return false;
    }
    shadow->read |= self->owner_mark;
    shadow_defer(shadow, site, address, is_write);
    return true;
}

static bool defer_range(const Thread *self, const Site *site, const Operation *access) {
    uintptr_t end = access->object + access->size;
    for (uintptr_t at = first_granule(access->object); at < end; at += GRANULE) {
        if (is_anothers(self, shadow_of(at))) {
            return false;
        }
    }
    // An access that is held back runs to the end of its granule, so a shorter tail can't be.
    for (uintptr_t at = access->object; first_granule(at) + GRANULE <= end;
         at = first_granule(at) + GRANULE) {
        defer(self, site, at, access->kind == EVENT_WRITE);
    }
    return true;
}

static bool is_shared(const Thread *self, uintptr_t address, size_t size) {
    for (uintptr_t at = first_granule(address); at < scan_end(address, size); at += GRANULE) {
        const Shadow *shadow = shadow_of(at);
        if (shadow->write & 1 || is_anothers(self, shadow)) {
            return true;
        }
    }
    return size > LONGEST_SCAN;
}

static bool can_wait(const Thread *self, const Site *site, const Operation *access) {
    if (access->flags & FLAG_FREE) {
        return !is_shared(self, access->object, access->size);
    }
    return site->size ? defer(self, site, access->object, access->kind == EVENT_WRITE)
                      : access->size <= LONGEST_DEFERRED && defer_range(self, site, access);
}

void filter_consider(Thread *self, Site *site, const Operation *access) {
    if (site->recorded >= FULLY_RECORDED && !self->handler_depth && can_wait(self, site, access)) {
        return;
    }
    bool has_value = site->size != 0;
    uint64_t value = has_value ? memory_value(access->object, access->size) : 0;
    claim(self, access->object, access->size, site->size && site->recorded < MOST_RECORDED);
    if (takes_more(site)) {
        unsigned flags = access->flags | (has_value ? 0 : FLAG_NO_VALUE) |
                         (self->handler_depth ? FLAG_IN_HANDLER : 0);
        log_record(&(WireRecord){access->kind, (uint8_t)flags, site_number(site), run.tick,
                                 access->object, access->size, value});
    }
}

void filter_forget(Thread *self, uintptr_t address, size_t size) {
    if (run.is_explored) {
        return;
    }
    if (is_shared(self, address, size)) {
        log_note(NOTE_FRESH, 0, address, size, 0);
    }
    for (uintptr_t at = first_granule(address); at < scan_end(address, size); at += GRANULE) {
        Shadow *shadow = shadow_of(at);
        if (shadow->read) {
            *shadow = (Shadow){0};
        }
    }
}
