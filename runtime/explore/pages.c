#include "runtime/explore/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/system.h"

enum {
    MOST_REGIONS = 64,
    MOST_STRETCHES = 1024,
    MOST_RESTORED = 2 << 20, // In bytes.
    LONGEST_MAP = 32 << 10,
    STACK_MARGIN = 2048, // For the frames between the caller's and the switch of stacks.
};

static const size_t largest_region = (size_t)1 << 30;

typedef struct {
    char *start, *copy;
    size_t size;
    uint8_t *touched; // For each page.
    bool is_whole;    // An untouched page of it need not be zero.
} Region;

typedef struct {
    char *start;
    const char *copy;
    size_t size;
} Stretch;

struct Pages {
    Region regions[MOST_REGIONS];
    Stretch stretches[MOST_STRETCHES];
    size_t region_count, stretch_count, touched_size, page_size;
    long faults;
    void *(*copy)(void *, const void *, size_t);
};

// A line is "start-end permissions offset device inode path".
static bool read_region(const char *line, const char *frame, size_t page_size, Region *region) {
    char *next = NULL;
    uintptr_t start = strtoul(line, &next, 16);
    uintptr_t end = strtoul(next + 1, &next, 16);
    if (next[2] != 'w' || next[4] != 'p') {
        return false;
    }
    strtoul(next + 5, &next, 16);
    bool is_file = strtoul(strchr(next + 1, ' '), NULL, 10) != 0;
    bool is_stack = (uintptr_t)frame >= start && (uintptr_t)frame < end;
    uintptr_t in_use = ((uintptr_t)frame - STACK_MARGIN) / page_size * page_size;
    start = is_stack && in_use > start ? in_use : start;
    *region = (Region){(char *)start, .size = end - start, .is_whole = is_file};
    return true;
}

Pages *pages_list(const void *frame) {
    char map[LONGEST_MAP];
    size_t length = system_read_file("/proc/self/maps", map, sizeof map);
    Pages *pages = system_reserve(sizeof *pages);
    pages->page_size = (size_t)sysconf(_SC_PAGESIZE);
    pages->copy = REAL(memcpy);
    for (const char *line = map, *end; (end = strchr(line, '\n')); line = end + 1) {
        Region *region = &pages->regions[pages->region_count];
        if (!read_region(line, frame, pages->page_size, region)) {
            continue;
        }
        if (++pages->region_count == MOST_REGIONS ||
            region->size > (region->is_whole ? MOST_RESTORED : largest_region)) {
            return NULL;
        }
        region->copy = system_reserve(region->size);
        region->touched = system_reserve(2 * (region->size / pages->page_size));
    }
    return length && length + 1 < sizeof map ? pages : NULL;
}

static void add_page(Pages *pages, const Region *region, size_t offset) {
    Stretch *last = &pages->stretches[pages->stretch_count ? pages->stretch_count - 1 : 0];
    pages->touched_size += pages->page_size;
    if (last->size && last->start + last->size == region->start + offset &&
        last->copy + last->size == region->copy + offset) {
        last->size += pages->page_size;
    } else if (pages->touched_size <= MOST_RESTORED) {
        pages->stretches[pages->stretch_count++] =
            (Stretch){region->start + offset, region->copy + offset, pages->page_size};
    }
}

// A page that was once in memory counts for good, so swapping hides nothing.
static void find_touched(Pages *pages) {
    pages->stretch_count = pages->touched_size = pages->stretches[0].size = 0;
    for (Region *region = pages->regions; region < pages->regions + pages->region_count; region++) {
        size_t count = region->size / pages->page_size;
        uint8_t *resident = region->touched + count;
        system_call(SYS_mincore, (long)region->start, (long)region->size, (long)resident);
        for (size_t page = 0; page < count; page++) {
            if (region->is_whole || region->touched[page] || resident[page] & 1) {
                region->touched[page] = true;
                add_page(pages, region, page * pages->page_size);
            }
        }
    }
}

static long count_faults(void) {
    struct rusage usage = {0};
    system_call(SYS_getrusage, RUSAGE_SELF, (long)&usage);
    return usage.ru_minflt + usage.ru_majflt;
}

void pages_save(Pages *pages) {
    find_touched(pages);
    for (size_t i = 0; i < pages->stretch_count; i++) {
        const Stretch *stretch = &pages->stretches[i];
        pages->copy((char *)stretch->copy, stretch->start, stretch->size);
    }
}

bool pages_restore(Pages *pages) {
    // No page comes into memory without a fault.
    long faults = count_faults();
    if (faults != pages->faults) {
        pages->faults = faults;
        find_touched(pages);
    }
    if (pages->touched_size > MOST_RESTORED) {
        return false;
    }
    for (size_t i = 0; i < pages->stretch_count; i++) {
        const Stretch *stretch = &pages->stretches[i];
        pages->copy(stretch->start, stretch->copy, stretch->size);
    }
    return true;
}
