// Pages are numbered in the order in which the search first changes them, and are the leaves of a
// tree. A node's id holds its level. A node that has only a first child is that child, so the tree
// can grow taller without changing any root.
#include "store.h"

#include <stdbool.h>
#include <string.h>

#include "table.h"
#include "terms.h"

enum {
    PAGE_SIZE = 64,
    FAN_OUT = PAGE_SIZE / sizeof(uint32_t),
    LEVELS = 8,
    LEVEL_SHIFT = 28,
};

typedef struct {
    uint8_t *bytes;
    uint32_t *pages; // For each of its pages, 1 + the number; or 0.
} Region;

typedef struct {
    uint32_t *ids; // Of the nodes that the regions now hold.
    uint8_t *is_changed;
    uint32_t *changed;
    size_t changed_count;
    size_t ids_room, is_changed_room, changed_room;
} Level;

static Region regions[REGION_COUNT];
static Level levels[LEVELS];
static unsigned top; // The level of the root.
static uint8_t **page_places;
static size_t page_count, page_room;
static Table nodes = {.fixed_size = PAGE_SIZE};
static const uint8_t zeroes[PAGE_SIZE];

static Region *region_at(unsigned number) {
    Region *region = &regions[number];
    if (!region->bytes) {
        region->bytes = reserve(REGION_SIZE + PAGE_SIZE);
        region->pages = reserve((REGION_SIZE / PAGE_SIZE + 1) * sizeof(uint32_t));
    }
    return region;
}

const uint8_t *store_bytes(unsigned region) {
    return region_at(region)->bytes;
}

static uint32_t add_page(uint8_t *place) {
    page_places = room_for(page_places, &page_room, (page_count + 1) * sizeof *page_places);
    page_places[page_count++] = place;
    uint32_t root = levels[top].ids ? levels[top].ids[0] : 0;
    top += page_count > (size_t)1 << 4 * top;
    size_t count = page_count;
    for (unsigned i = 0; i <= top; i++, count = count / FAN_OUT + 1) {
        Level *level = &levels[i];
        size_t room = count + FAN_OUT;
        level->ids = room_for(level->ids, &level->ids_room, room * sizeof(uint32_t));
        level->is_changed = room_for(level->is_changed, &level->is_changed_room, room);
        level->changed = room_for(level->changed, &level->changed_room, room * sizeof(uint32_t));
    }
    levels[top].ids[0] = root;
    return (uint32_t)page_count;
}

static void mark_changed(Level *level, uint32_t index) {
    if (!level->is_changed[index]) {
        level->is_changed[index] = true;
        level->changed[level->changed_count++] = index;
    }
}

uint8_t *store_change(unsigned number, size_t offset, size_t size) {
    Region *region = region_at(number);
    for (size_t page = offset / PAGE_SIZE; page * PAGE_SIZE < offset + size; page++) {
        if (!region->pages[page]) {
            region->pages[page] = add_page(region->bytes + page * PAGE_SIZE);
        }
        mark_changed(&levels[0], region->pages[page] - 1);
    }
    return region->bytes + offset;
}

void store_clear(unsigned number, size_t offset, size_t size) {
    const Region *region = region_at(number);
    for (size_t end = offset + size; offset < end;) {
        size_t part = PAGE_SIZE - offset % PAGE_SIZE;
        part = part < end - offset ? part : end - offset;
        if (region->pages[offset / PAGE_SIZE]) {
            memset(store_change(number, offset, part), 0, part);
        }
        offset += part;
    }
}

static const void *contents(uint32_t id) {
    return id ? table_bytes(&nodes, id & ((1U << LEVEL_SHIFT) - 1)) : zeroes;
}

static void load_node(unsigned level, size_t index, uint32_t id) {
    levels[level].ids[index] = id;
    if (level == 0) {
        memcpy(page_places[index], contents(id), PAGE_SIZE);
        return;
    }
    const uint32_t only_first[FAN_OUT] = {id};
    const uint32_t *children = id >> LEVEL_SHIFT == level ? contents(id) : only_first;
    const uint32_t *present = levels[level - 1].ids + index * FAN_OUT;
    for (size_t i = 0; i < FAN_OUT; i++) {
        if (present[i] != children[i]) {
            load_node(level - 1, index * FAN_OUT + i, children[i]);
        }
    }
}

void store_load(int root) {
    Level *leaves = &levels[0];
    while (leaves->changed_count) {
        uint32_t page = leaves->changed[--leaves->changed_count];
        leaves->is_changed[page] = false;
        load_node(0, page, leaves->ids[page]);
    }
    if (page_count && levels[top].ids[0] != (uint32_t)root) {
        load_node(top, 0, (uint32_t)root);
    }
}

static uint32_t id_of(unsigned level, uint32_t index) {
    if (level == 0) {
        const uint8_t *page = page_places[index];
        return memcmp(page, zeroes, PAGE_SIZE) ? table_number(&nodes, page, PAGE_SIZE) : 0;
    }
    const uint32_t *children = levels[level - 1].ids + (size_t)index * FAN_OUT;
    if (memcmp(children + 1, zeroes, PAGE_SIZE - sizeof *children) == 0) {
        return children[0];
    }
    return level << LEVEL_SHIFT | table_number(&nodes, children, PAGE_SIZE);
}

int store_commit(void) {
    for (unsigned i = 0; i <= top; i++) {
        Level *level = &levels[i];
        while (level->changed_count) {
            uint32_t index = level->changed[--level->changed_count];
            level->is_changed[index] = false;
            uint32_t id = id_of(i, index);
            if (id != level->ids[index] && i < top) {
                mark_changed(&levels[i + 1], index / FAN_OUT);
            }
            level->ids[index] = id;
        }
    }
    return page_count ? (int)levels[top].ids[0] : 0;
}
