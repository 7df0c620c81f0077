#include "runtime/record/sites.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

#include "runtime/explore/journal.h"
#include "runtime/record/log.h"

enum {
    MOST_MODULES = BOARD_MODULES,
    NO_MODULE = MOST_MODULES,
};

typedef struct {
    uintptr_t base, start, end;
    uint64_t hash;
} Module;

Site sites[SITE_SLOTS];
static uint32_t slots_used, sites_announced;
static Module modules[MOST_MODULES];
static uint16_t module_count;

static uint16_t module_around(uintptr_t pc) {
    for (uint16_t i = 0; i < module_count; i++) {
        if (pc >= modules[i].start && pc < modules[i].end) {
            return i;
        }
    }
    return NO_MODULE;
}

bool sites_is_instrumented(uintptr_t pc) {
    return module_around(pc) != NO_MODULE;
}

uintptr_t sites_first_base(void) {
    return modules[0].base;
}

static int add_if_around(struct dl_phdr_info *info, size_t size, void *wanted) {
    (void)size;
    uintptr_t pc = (uintptr_t)wanted;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        uintptr_t end = start + info->dlpi_phdr[i].p_memsz;
        char path[PATH_MAX];
        if (info->dlpi_phdr[i].p_type == PT_LOAD && pc >= start && pc < end &&
            realpath(info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe", path)) {
            modules[module_count++] = (Module){info->dlpi_addr, start, end, wire_hash_path(path)};
            log_text(NOTE_MODULE, info->dlpi_addr, 0, path);
            if (run.is_explored) {
                journal_note_module(module_count - 1, info->dlpi_addr, path);
            }
            return 1;
        }
    }
    return 0;
}

void sites_add_module(uintptr_t pc) {
    if (pc && module_around(pc) == NO_MODULE && module_count < MOST_MODULES) {
        int saved = errno;
        dl_iterate_phdr(add_if_around, (void *)pc);
        errno = saved;
    }
}

Site *site_search(uintptr_t pc) {
    // Slot 0 stands for no place at all, and for every new site once the table is crowded.
    sites[0].module = NO_MODULE;
    for (uintptr_t slot = pc >> 2; pc; slot++) {
        Site *site = &sites[slot & (SITE_SLOTS - 1)];
        if (site->pc == pc) {
            return site;
        }
        if (site->pc || site == sites) {
            continue;
        }
        if (slots_used >= SITE_SLOTS / 4 * 3) {
            run.header->gaps |= GAP_SAMPLED;
            break;
        }
        slots_used++;
        *site = (Site){.pc = pc, .module = module_around(pc)};
        return site;
    }
    return sites;
}

// A return address lies just past the call, which may be the first byte of another line.
static uint64_t offset_of_call(const Site *site) {
    return site->pc - 1 - modules[site->module].base;
}

uint32_t site_number(Site *site) {
    if (!site->number && site->pc && site->module != NO_MODULE) {
        uint64_t end = run.header->records_end;
        log_note(NOTE_SITE, 0, offset_of_call(site), 0, site->module);
        site->number = run.header->records_end == end ? 0 : ++sites_announced;
    }
    return site->number;
}

SiteKey site_key(const Site *site) {
    return site->pc && site->module != NO_MODULE ? site_key_of(site->module, offset_of_call(site))
                                                 : 0;
}

bool site_is_within(const Site *site, uint32_t first_range, uint32_t range_count) {
    if (!site->pc || site->module == NO_MODULE) {
        return false;
    }
    const WireStep *steps = (const WireStep *)(run.header + 1);
    const WireRange *range = (const WireRange *)(steps + run.header->step_count) + first_range;
    uint64_t offset = offset_of_call(site);
    for (; range_count; range_count--, range++) {
        if (offset >= range->start && offset < range->end &&
            range->module == modules[site->module].hash) {
            return true;
        }
    }
    return false;
}
