#include "runtime/record/sites.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <unwind.h>

#include "runtime/explore/journal.h"
#include "runtime/record/log.h"
#include "runtime/sched/steer.h"
#include "runtime/settings.h"

enum {
    MOST_MODULES = BOARD_MODULES,
    NO_MODULE = MOST_MODULES,
    RETIRED = 1, // In place of the address of a site that was unloaded.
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

static int find_start(struct dl_phdr_info *info, size_t size, void *module) {
    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_addr + info->dlpi_phdr[i].p_vaddr == ((const Module *)module)->start) {
            return 1;
        }
    }
    return 0;
}

void sites_drop_unloaded(void) {
    for (uint16_t i = 0; i < module_count; i++) {
        if (modules[i].end && !dl_iterate_phdr(find_start, &modules[i])) {
            modules[i].end = 0;
            for (Site *site = sites + 1; site < sites + SITE_SLOTS; site++) {
                if (site->pc && site->module == i) {
                    site_number(site); // The shadow may still hold accesses of it.
                    site->pc = RETIRED;
                }
            }
        }
    }
}

void sites_start_again(void) {
    for (Site *site = sites; site < sites + SITE_SLOTS; site++) {
        if (site->pc) {
            *site = (Site){0};
        }
    }
    uint16_t count = module_count;
    slots_used = sites_announced = module_count = 0;
    for (uint16_t i = 0; i < count; i++) {
        sites_add_module(modules[i].end ? modules[i].start : 0);
    }
}

// A return address lies just past the call, which may be the first byte of another line.
static uint64_t offset_of_call(const Site *site) {
    return site->pc - 1 - modules[site->module].base;
}

static bool is_listed(const Site *site, WireStop stop) {
    const WireStep *list = settings_find(stop);
    if (!list || site->module == NO_MODULE) {
        return false;
    }
    const WireRange *ranges = settings_ranges() + list->first_range;
    uint64_t module = modules[site->module].hash;
    uint32_t low = 0;
    for (uint32_t high = list->range_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ranges[middle].module != module ? ranges[middle].module < module
                                            : ranges[middle].start <= offset_of_call(site)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && site_is_within(site, list->first_range + low - 1, 1);
}

static void introduce(Site *site, uintptr_t pc) {
    *site = (Site){.pc = pc, .module = module_around(pc), .care = CARE_FULL};
    site->post = steer_find_post(site);
    site->is_suspect = is_listed(site, STOP_SUSPECT);
    site->is_local = !site->is_suspect && !site->post && is_listed(site, STOP_LOCAL);
}

Site *site_search(uintptr_t pc) {
    // Slot 0 stands for no place at all, and for every new site once the table is crowded.
    sites[0].module = NO_MODULE;
    sites[0].care = CARE_FULL;
    for (uintptr_t slot = pc >> 2; pc; slot++) {
        Site *site = &sites[slot & (SITE_SLOTS - 1)];
        if (site->pc == pc) {
            return site;
        }
        if (site->pc || site == sites) {
            continue;
        }
        if (slots_used >= SITE_SLOTS / 4 * 3) {
            run_note_gap(GAP_THINNED);
            break;
        }
        slots_used++;
        introduce(site, pc);
        return site;
    }
    return sites;
}

uint32_t site_number(Site *site) {
    if (!site->number && site->pc && site->module != NO_MODULE) {
        uint64_t end = run.header->records_end;
        log_note(NOTE_SITE, 0, offset_of_call(site), 0, site->module);
        site->number = run.header->records_end == end ? 0 : ++sites_announced;
    }
    return site->number;
}

typedef struct {
    Site *callee;
    bool has_passed_it;
} Ascent;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *state) {
    Ascent *ascent = state;
    uintptr_t pc = _Unwind_GetIP(context);
    if (!ascent->has_passed_it) {
        ascent->has_passed_it = pc == ascent->callee->pc;
        return _URC_NO_REASON;
    }
    Site *caller = sites_is_instrumented(pc) ? site_find(pc) : NULL;
    ascent->callee->has_caller = true;
    if (caller && site_number(caller)) {
        log_note(NOTE_CALL, site_number(ascent->callee), caller->number, 0, 0);
    }
    ascent->callee = caller;
    return caller && !caller->has_caller ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void site_note_callers(Site *site) {
    if (!site->has_caller && !current_thread->handler_depth && settings_find(STOP_CALLS)) {
        _Unwind_Backtrace(note_frame, &(Ascent){site});
    }
    site->has_caller = true;
}

SiteKey site_key(const Site *site) {
    return site->pc && site->module != NO_MODULE ? site_key_of(site->module, offset_of_call(site))
                                                 : 0;
}

bool site_is_within(const Site *site, uint32_t first_range, uint32_t range_count) {
    if (!site->pc || site->module == NO_MODULE) {
        return false;
    }
    const WireRange *range = settings_ranges() + first_range;
    uint64_t offset = offset_of_call(site);
    for (; range_count; range_count--, range++) {
        if (offset >= range->start && offset < range->end &&
            range->module == modules[site->module].hash) {
            return true;
        }
    }
    return false;
}
