// Objects: where they lie, whether they are alive, and who can reach them.
//
// A pointer names its object, so an access is checked against that object alone. Each thread
// allocates from regions of its own, and the heap is never reused. An object is private until its
// address is stored where another thread could read it; a private object can't race.
#include <string.h>

#include "inner.h"
#include "store.h"
#include "table.h"

enum {
    HEADER_MARK = 0x2864,
    PAGE_OF_NULL = 4096,
};

typedef struct {
    uint32_t size;
    uint16_t mark : 14, generation : 2;
    uint8_t kind, is_private;
} Header;

typedef struct {
    unsigned region;
    size_t header; // Its offset in the region.
    int64_t offset;
    unsigned generation;
} Place;

static Place place_of(Word address) {
    uint64_t bits = (uint64_t)address;
    return (Place){(unsigned)(bits >> REGION_SHIFT),
                   (size_t)(bits >> 32 & ((1U << (REGION_SHIFT - 32)) - 1)) * OBJECT_HEADER,
                   (int64_t)(bits & ((1U << GENERATION_SHIFT) - 1)) - OFFSET_BIAS,
                   (uint32_t)bits >> GENERATION_SHIFT};
}

static unsigned own_stack(void) {
    return REGION_THREADS + 2 * (unsigned)model_actor.thread;
}

static const Header *header_at(Place place) {
    if (!place.region || place.region >= REGION_THREADS + 2 * (unsigned)model_actor.thread_count) {
        return NULL;
    }
    const Header *header = (const Header *)(store_bytes(place.region) + place.header);
    return header->mark == HEADER_MARK && header->generation == place.generation ? header : NULL;
}

static bool is_private(const Header *header) {
    return header->is_private && model_settings.has_privacy;
}

static Header *change_header(Place place) {
    return (Header *)store_change(place.region, place.header, sizeof(Header));
}

static size_t footing(size_t size) {
    return OBJECT_HEADER + (size + OBJECT_HEADER - 1) / OBJECT_HEADER * OBJECT_HEADER;
}

static const Header *live_header(Word address, int site) {
    Place place = place_of(address);
    const Header *header = header_at(place);
    if (!header) {
        bool is_stack = place.region >= REGION_THREADS && place.region % 2 == 0 &&
                        place.region < REGION_THREADS + 2 * (unsigned)model_actor.thread_count;
        model_fail(address >= 0 && address < PAGE_OF_NULL ? MODEL_NULL_POINTER
                   : is_stack                             ? MODEL_DEAD_FRAME
                                                          : MODEL_WILD_POINTER,
                   site);
    }
    if (header->kind >= OBJECT_FREED) {
        model_fail(header->kind == OBJECT_FREED ? MODEL_FREED : LIMIT_UNMODELLED, site);
    }
    if (place.offset < 0 || place.offset > header->size) {
        model_fail(MODEL_OUT_OF_BOUNDS, site);
    }
    return header;
}

const char *object_rest(Word address, size_t *size, int site) {
    const Header *header = live_header(address, site);
    int64_t offset = place_of(address).offset;
    *size = header->size - (size_t)offset;
    return (const char *)header + OBJECT_HEADER + offset;
}

static void *checked_bytes(Word address, size_t size, bool is_write, int site) {
    Place place = place_of(address);
    size_t rest = 0;
    const char *bytes = object_rest(address, &rest, site);
    if (size > rest) {
        model_fail(MODEL_OUT_OF_BOUNDS, site);
    }
    if (!is_write) {
        return (void *)bytes;
    }
    segment_state.has_written = true;
    return store_change(place.region, place.header + OBJECT_HEADER + (size_t)place.offset, size);
}

void *object_access(Word address, size_t size, int mode, int site) {
    void *bytes = checked_bytes(address, size, mode & MODE_WRITE, site);
    Place place = place_of(address);
    const Header *header = (const Header *)((char *)bytes - place.offset - OBJECT_HEADER);
    if (header->kind == OBJECT_CONSTANT) {
        if (mode & MODE_WRITE) {
            model_fail(MODEL_READ_ONLY, site);
        }
    } else if (!is_private(header)) {
        sharing_note(address, size, mode, site);
    } else if ((place.region & ~1U) != own_stack()) {
        model_refute(GUESS_PRIVACY, 0);
        model_fail(LIMIT_GUESS, site);
    }
    return bytes;
}

void model_claim_sync_object(Word address, int site) {
    if (!is_private(live_header(address, site))) {
        sharing_note(address, 1, MODE_SYNC | MODE_FREE, site);
    }
}

static void publish_within(const char *bytes, size_t size) {
    static Word *pending;
    static size_t room;
    size_t count = 0;
    for (;;) {
        for (size_t at = 0; at + sizeof(Word) <= size; at += sizeof(Word)) {
            Word value = 0;
            memcpy(&value, bytes + at, sizeof value);
            const Header *header = header_at(place_of(value));
            if (header && header->is_private) {
                change_header(place_of(value))->is_private = false;
                pending = room_for(pending, &room, (count + 1) * sizeof *pending);
                pending[count++] = value;
            }
        }
        if (!count) {
            return;
        }
        const Header *next = header_at(place_of(pending[--count]));
        bytes = (const char *)next + OBJECT_HEADER;
        size = next->size;
    }
}

Word model_publish(Word value) {
    publish_within((const char *)&value, sizeof value);
    return value;
}

void object_received(Word address, size_t size) {
    Place place = place_of(address);
    const Header *header = header_at(place);
    if (size >= sizeof(Word) && header && !header->is_private) {
        publish_within((const char *)header + OBJECT_HEADER + place.offset, size);
    }
}

void model_declare(Word address, size_t size, int kind) {
    Place place = place_of(address);
    *change_header(place) = (Header){(uint32_t)size, HEADER_MARK, place.generation, (uint8_t)kind,
                                     place.region >= REGION_THREADS};
}

void model_fill(Word address, const char *bytes, size_t size) {
    memcpy(checked_bytes(address, size, true, 0), bytes, size);
}

void model_put(Word address, int size, Word value, int site) {
    memcpy(checked_bytes(address, (size_t)size, true, site), &value, (size_t)size);
    object_received(address, (size_t)size);
}

Word object_of_library(size_t header, size_t size) {
    size_t process = header == LIBRARY_CLOCK ? 0 : (size_t)model_actor.process;
    Word address = POINTER(REGION_LIBRARY, header + process * LIBRARY_OF_A_PROCESS);
    if (!header_at(place_of(address))) {
        model_declare(address, size, OBJECT_GLOBAL);
    }
    return address;
}

// A thread's region begins with how much of it is in use, and then its present generation.
static size_t region_top(unsigned region) {
    uint32_t used = 0;
    memcpy(&used, store_bytes(region), sizeof used);
    return OBJECT_HEADER + used + (region % 2 ? 0 : (size_t)model_settings.thread_local_size);
}

static void move_top(unsigned region, int64_t bytes) {
    uint32_t *used = (uint32_t *)store_change(region, 0, sizeof *used);
    *used += (uint32_t)bytes;
}

static size_t take_room(unsigned region, size_t size, int site) {
    size_t top = region_top(region);
    if (size > REGION_SIZE - top) {
        model_fail(LIMIT_MEMORY, site);
    }
    move_top(region, (int64_t)size);
    return top;
}

static Word add_object(unsigned region, size_t size, int kind, int site) {
    Word address =
        POINTER(region, take_room(region, size > REGION_SIZE ? size : footing(size), site));
    model_declare(address, size, kind);
    return address;
}

int model_enter(size_t frame_size, int site) {
    return (int)take_room(own_stack(), frame_size, site) +
           REGION_SIZE * store_bytes(own_stack())[sizeof(uint32_t)];
}

Word model_alloca(Word size, int site) {
    return add_object(own_stack(), (size_t)size, OBJECT_STACK, site);
}

// Returns whether another thread may still have the address of one of the objects.
static bool end_objects(unsigned region, size_t start, size_t end) {
    bool is_any_known = false;
    for (size_t at = start; at < end;) {
        const Header *header = (const Header *)(store_bytes(region) + at);
        bool is_object = header->mark == HEADER_MARK;
        if (is_object && !is_private(header)) {
            sharing_note(POINTER(region, at + (size_t)header->generation * REGION_SIZE),
                         header->size, MODE_WRITE | MODE_FREE, 0);
        }
        is_any_known |= is_object && !header->is_private;
        at += is_object ? footing(header->size) : OBJECT_HEADER;
    }
    store_clear(region, start, end - start);
    return is_any_known && !model_actor.is_single;
}

void model_leave(int frame) {
    unsigned region = own_stack();
    size_t top = region_top(region);
    size_t start = (size_t)frame % REGION_SIZE;
    if (end_objects(region, start, top)) {
        uint8_t *generation = store_change(region, sizeof(uint32_t), 1);
        *generation = (*generation + 1) % GENERATIONS;
    }
    move_top(region, (int64_t)start - (int64_t)top);
}

void model_end_thread(void) {
    end_objects(own_stack(), OBJECT_HEADER,
                OBJECT_HEADER + (size_t)model_settings.thread_local_size);
}

void model_push(const void *variable, size_t size, int site) {
    unsigned region = own_stack();
    memcpy(store_change(region, take_room(region, footing(size), site) + OBJECT_HEADER, size),
           variable, size);
}

void model_pop(void *variable, size_t size) {
    unsigned region = own_stack();
    move_top(region, -(int64_t)footing(size));
    size_t offset = region_top(region) + OBJECT_HEADER;
    memcpy(variable, store_bytes(region) + offset, size);
    store_clear(region, offset, size);
}

Word object_allocate(size_t size, int site) {
    return size > PTRDIFF_MAX ? 0 : add_object(own_stack() + 1, size, OBJECT_HEAP, site);
}

size_t object_heap_size(Word address, int site) {
    const Header *header = header_at(place_of(address));
    if (!header || header->kind != OBJECT_HEAP || place_of(address).offset) {
        model_fail(header && header->kind == OBJECT_FREED ? MODEL_FREED : MODEL_BAD_FREE, site);
    }
    return header->size;
}

void object_free(Word address, int site) {
    size_t size = object_heap_size(address, site);
    Place place = place_of(address);
    if (!is_private(header_at(place))) {
        sharing_note(address, size, MODE_WRITE | MODE_FREE, site);
    }
    tell(DID_FREE, site, 0);
    store_clear(place.region, place.header + OBJECT_HEADER, size);
    *change_header(place) = (Header){0, HEADER_MARK, 0, OBJECT_FREED};
}
