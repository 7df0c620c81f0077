// Checking the guess that an access can't race, and finding the races of those that can.
//
// Every access to shared memory is remembered for the whole search. If two of them conflict, and
// neither a lock nor the start or end of a thread is known to order them, both sites must be steps.
// The search then starts again, so a search that ends with no wrong guess has missed nothing.
#include <string.h>

#include "inner.h"
#include "table.h"

enum {
    CHUNK_SIZE = 64
};

typedef struct {
    Word start;
    uint32_t size;
    int32_t mode;
} Range;

typedef struct {
    Range range;
    int32_t site;
    uint32_t held, reading, joined;
    uint32_t far_joined;
    uint8_t thread, parent, thread_count, padding;
} Access;

typedef struct {
    uint32_t access, next;
} Link;

static Table accesses = {.fixed_size = sizeof(Access)};
static Table chunks = {.fixed_size = sizeof(Word)};
static uint32_t *first_links; // For each chunk.
static Link *links;
static size_t link_count, first_links_room, links_room;

static Table thread_sets;
static Table footprints;
static Range *footprint;
static size_t footprint_count, footprint_room;

static bool overlap(const Range *left, const Range *right) {
    return left->start < right->start + right->size && right->start < left->start + left->size;
}

static bool conflict(const Range *left, const Range *right) {
    int either = left->mode | right->mode;
    return overlap(left, right) && either & (either & MODE_SYNC ? MODE_FREE : MODE_WRITE) &&
           !(left->mode & right->mode & MODE_ATOMIC);
}

int model_thread_set(const unsigned char *is_member, int count) {
    return (int)table_number(&thread_sets, is_member, (size_t)count);
}

static bool has_joined(const Access *access, unsigned thread) {
    if (thread < MASK_BITS) {
        return access->joined >> thread & 1;
    }
    return access->far_joined && thread < table_size(&thread_sets, access->far_joined) &&
           ((const uint8_t *)table_bytes(&thread_sets, access->far_joined))[thread];
}

static bool is_before(const Access *first, const Access *second) {
    return (second->parent == first->thread && second->thread >= first->thread_count) ||
           has_joined(second, first->thread);
}

static bool is_ordered(const Access *left, const Access *right) {
    return left->thread == right->thread || left->held & (right->held | right->reading) ||
           right->held & left->reading || is_before(left, right) || is_before(right, left);
}

static void require_visible(int site) {
    site = site < 0 ? -site : site;
    if (site && !model_settings.is_visible[site]) {
        model_refute(GUESS_SITE, site);
    }
}

static void check_chunk(Word chunk, const Access *access, uint32_t number) {
    uint32_t index = table_number(&chunks, &chunk, sizeof chunk);
    first_links = room_for(first_links, &first_links_room, (index + 1) * sizeof *first_links);
    for (uint32_t link = first_links[index]; link; link = links[link].next) {
        const Access *other = table_bytes(&accesses, links[link].access);
        if (conflict(&access->range, &other->range) && !is_ordered(access, other)) {
            require_visible(access->site);
            require_visible(other->site);
        }
    }
    links = room_for(links, &links_room, (link_count + 2) * sizeof *links);
    links[++link_count] = (Link){number, first_links[index]};
    first_links[index] = (uint32_t)link_count;
}

static bool is_observed(const Range *range) {
    for (int i = 0; i < model_settings.observed_count && range->mode & MODE_WRITE; i++) {
        const Observed *observed = &model_settings.observed[i];
        if (overlap(range, &(Range){observed->address, (uint32_t)observed->size})) {
            return true;
        }
    }
    return false;
}

static void remember(Range range, int site) {
    const Actor *actor = &model_actor;
    Access access = {range,          site,          actor->held,
                     actor->reading, actor->joined, actor->far_joined,
                     actor->thread,  actor->parent, actor->thread_count};
    uint32_t known = accesses.count;
    uint32_t number = table_number(&accesses, &access, sizeof access);
    for (Word chunk = range.start / CHUNK_SIZE;
         number > known && chunk * CHUNK_SIZE < range.start + range.size; chunk++) {
        check_chunk(chunk, &access, number);
    }
}

void sharing_note(Word address, size_t size, int mode, int site) {
    const Actor *actor = &model_actor;
    Range range = {address, (uint32_t)size, mode};
    bool is_watched = is_observed(&range);
    if (is_watched) {
        require_visible(site);
    }
    model_has_worked |= mode & MODE_WRITE;
    if (segment_state.is_rehearsal && (!actor->is_alone || is_watched)) {
        footprint = room_for(footprint, &footprint_room, (footprint_count + 1) * sizeof range);
        footprint[footprint_count++] = range;
    }
    if (!actor->is_alone) {
        segment_state.has_read_shared = true;
        remember(range, site);
    }
}

void sharing_note_hidden(Word key, int mode, int site) {
    if (!model_actor.is_alone) {
        remember((Range){key, 1, mode}, site);
    }
}

void sharing_begin_footprint(void) {
    footprint_count = 0;
}

int sharing_end_footprint(void) {
    return footprint_count
               ? (int)table_number(&footprints, footprint, footprint_count * sizeof *footprint)
               : 0;
}

int model_footprint_mode(int number) {
    return ((const Range *)table_bytes(&footprints, (uint32_t)number))->mode;
}

// To free what another thread is about to use is no race here: the search goes on to the use.
int model_footprints_race(int left_number, int right_number) {
    const Range *left = table_bytes(&footprints, (uint32_t)left_number);
    const Range *right = table_bytes(&footprints, (uint32_t)right_number);
    for (size_t i = table_size(&footprints, (uint32_t)left_number) / sizeof *left; i--;) {
        for (size_t j = table_size(&footprints, (uint32_t)right_number) / sizeof *right; j--;) {
            if (conflict(&left[i], &right[j]) && !((left[i].mode | right[j].mode) & MODE_FREE)) {
                return true;
            }
        }
    }
    return false;
}
