#include "runtime/record/filter.h"

#include "runtime/record/log.h"
#include "runtime/settings.h"

enum {
    MOST_RECORDED = 50000, // For one site. After that, only its meetings with rarer sites are.
    LONGEST_DEFERRED = 256,
    LONGEST_SCAN = 4096, // Of a long range, only this much shadow is visited.
    LONG_RUN = 1 << 24,  // In accesses. A shorter one is followed field by field throughout.
    HOT = 4,             // In probes.
    BURST = 1 << 16,     // Accesses that --sample takes or leaves together.
    WHOLE = 1000000,
    AWAITS = SHADOW_AWAITS_READ | SHADOW_AWAITS_WRITE,
};

uint8_t filter_skipped_care;
static uint64_t sampled_share;

void filter_start(void) {
    const WireStep *sample = settings_find(STOP_SAMPLE);
    sampled_share = sample ? sample->count : WHOLE;
    filter_skipped_care = CARE_NONE;
    shadow_start();
}

void filter_probe(Site *site) {
    if (run.is_explored || site->recorded < FULLY_RECORDED) {
        return;
    }
    if (site->care == CARE_FIELDS && !site->is_shared && run.tick > LONG_RUN &&
        ++site->heat >= HOT) {
        site->care = CARE_PAGES;
    }
    if (sampled_share < WHOLE) {
        uint64_t lot = wire_child_name(run.header->seed + 1, run.tick / BURST) >> 32;
        bool is_left_out = lot % WHOLE >= sampled_share;
        filter_skipped_care = is_left_out ? CARE_FIELDS : CARE_NONE;
        run_note_gap(is_left_out ? GAP_SAMPLED : 0);
    }
}

static bool is_busy(const Site *site) {
    return site->recorded >= MOST_RECORDED;
}

static void count_record(Site *site) {
    site->recorded += !is_busy(site);
    if (site->recorded == FULLY_RECORDED && !site->post) {
        site->care = site->is_local && !site->is_shared ? CARE_NONE
                     : site->is_suspect                 ? CARE_SUSPECT
                                                        : CARE_FIELDS;
    }
}

static void note_sharing(Site *site) {
    site->is_shared = true;
    site->care = site->care == CARE_PAGES ? CARE_FIELDS : site->care;
}

// Returns whether it was worth a record by itself.
static bool record_deferred(uint64_t word, WireKind kind, uintptr_t granule, bool is_wanted) {
    Site *site = packed_site(word);
    if (!(word >> 8) || (is_busy(site) && !is_wanted)) {
        return false;
    }
    uint64_t offset = (word >> 8) % GRANULE;
    log_record(&(WireRecord){(uint8_t)kind, FLAG_NO_VALUE, site_number(site), packed_tick(word),
                             granule + offset, site->size ? site->size : GRANULE - offset});
    count_record(site);
    return !is_busy(site);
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

typedef struct {
    bool is_write;
    bool is_wanted; // It is recorded in any case.
    bool may_leave_unowned;
    bool has_met_another, is_awaited; // These two are results.
} Claim;

static void claim_granule(Thread *self, uintptr_t at, Claim *claim) {
    Shadow *shadow = shadow_visit(self, at);
    bool changes_hands = is_anothers(self, shadow);
    bool is_guarded = (uint8_t)shadow->read == NOBODY || (self->held_count && changes_hands);
    unsigned flags = (uint8_t)shadow->write | SHADOW_MENTIONED;
    flags |=
        record_deferred(shadow->read, EVENT_READ, at, claim->is_wanted) ? SHADOW_AWAITS_WRITE : 0;
    flags |= record_deferred(shadow->write, EVENT_WRITE, at, claim->is_wanted) ? AWAITS : 0;
    if (changes_hands) {
        note_sharing(packed_site(shadow->read));
        note_sharing(packed_site(shadow->write));
        unsigned answered = claim->is_write ? AWAITS : SHADOW_AWAITS_READ;
        claim->is_awaited |= flags & answered;
        claim->has_met_another = true;
        flags &= ~(answered | SHADOW_WRITABLE);
    }
    flags |= claim->is_write || !shadow->read ? SHADOW_WRITABLE : 0;
    flags |= !claim->is_wanted ? 0 : claim->is_write ? AWAITS : SHADOW_AWAITS_WRITE;
    *shadow = (Shadow){is_guarded && claim->may_leave_unowned ? NOBODY : self->owner_mark, flags};
}

static Claim claim_range(Thread *self, uintptr_t address, size_t size, Claim claim) {
    for (uintptr_t at = first_granule(address); at < scan_end(address, size); at += GRANULE) {
        claim_granule(self, at, &claim);
    }
    return claim;
}

void filter_claim(Thread *self, uintptr_t address, size_t size) {
    if (!run.is_explored) {
        claim_range(self, address, size, (Claim){.is_write = true, .is_wanted = true});
    }
}

void filter_disown(Thread *self, uintptr_t address, size_t size) {
    filter_claim(self, address, size);
    for (uintptr_t at = first_granule(address); at < scan_end(address, size); at += GRANULE) {
        shadow_visit(self, at)->read = NOBODY;
    }
}

// The first write after a change of hands may race with what the last owner read.
static bool may_defer(const Thread *self, const Shadow *shadow, bool is_write) {
    return !shadow->read ||
           (!is_anothers(self, shadow) && (!is_write || shadow->write & SHADOW_WRITABLE));
}

static void defer(const Thread *self, const Site *site, uintptr_t address, bool is_write) {
    Shadow *shadow = shadow_visit(self, address);
    shadow->write |= shadow->read ? 0 : SHADOW_WRITABLE;
    shadow->read |= self->owner_mark;
    shadow_defer(is_write ? &shadow->write : &shadow->read, shadow_pack(site, run.tick, address));
}

static bool defer_range(const Thread *self, const Site *site, const Operation *access) {
    uintptr_t end = access->object + access->size;
    for (uintptr_t at = first_granule(access->object); at < end; at += GRANULE) {
        if (!may_defer(self, shadow_visit(self, at), access->kind == EVENT_WRITE)) {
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
        if (!shadow_visit_page(self, at)->has_granules) {
            at = (at | (PAGE_SIZE - 1)) + 1 - GRANULE;
        } else if (shadow_visit(self, at)->write & SHADOW_MENTIONED ||
                   is_anothers(self, shadow_visit(self, at))) {
            return true;
        }
    }
    return size > LONGEST_SCAN;
}

static bool can_wait(const Thread *self, const Site *site, const Operation *access) {
    bool is_write = access->kind == EVENT_WRITE;
    if (access->flags & FLAG_FREE) {
        return !is_shared(self, access->object, access->size);
    }
    if (site->care == CARE_PAGES && site->size) {
        Page *page = shadow_visit_page(self, access->object);
        if (page->owner == self->owner_mark) {
            page->skipped = shadow_pack(site, run.tick, 0);
            return true;
        }
    }
    if (site->size && may_defer(self, shadow_visit(self, access->object), is_write)) {
        defer(self, site, access->object, is_write);
        return true;
    }
    return !site->size && access->size <= LONGEST_DEFERRED && defer_range(self, site, access);
}

void filter_consider(Thread *self, Site *site, const Operation *access) {
    if (site->care <= filter_skipped_care ||
        (site->recorded >= FULLY_RECORDED && !self->handler_depth &&
         can_wait(self, site, access))) {
        return;
    }
    if (!site->recorded) {
        site_note_callers(site);
    }
    bool has_value = site->size != 0;
    uint64_t value = has_value ? memory_value(access->object, access->size) : 0;
    Claim claim = {access->kind == EVENT_WRITE, !is_busy(site), has_value && !is_busy(site)};
    claim = claim_range(self, access->object, access->size, claim);
    if (claim.has_met_another) {
        note_sharing(site);
    }
    if (claim.is_wanted || claim.is_awaited) {
        unsigned flags = access->flags | (has_value ? 0 : FLAG_NO_VALUE) |
                         (self->handler_depth ? FLAG_IN_HANDLER : 0);
        log_record(&(WireRecord){access->kind, (uint8_t)flags, site_number(site), run.tick,
                                 access->object, access->size, value});
        count_record(site);
        return;
    }
    run_note_gap(claim.has_met_another ? GAP_THINNED : 0);
    if (has_value) {
        defer(self, site, access->object, claim.is_write);
    }
}

void filter_forget(uintptr_t address, size_t size) {
    if (!run.is_explored && (shadow_clear(address, size) || size > LONGEST_SCAN)) {
        log_note(NOTE_FRESH, 0, address, size, 0);
    }
}
