// Sites: the places in the program's code that call hooks, known by module and offset.
#pragma once

#include "runtime/board.h"
#include "runtime/run.h"

enum {
    SITE_SLOT_BITS = 18,
    SITE_SLOTS = 1 << SITE_SLOT_BITS,
};

typedef enum {
    SITE_UNKNOWN,
    SITE_PLAIN,
    SITE_POINT,
} SiteRole;

// How closely the site's accesses are followed, from the least.
typedef enum {
    CARE_NONE = 1, // They are known to be private.
    CARE_PAGES,    // Only the owner of each page is checked, since it has long met no other thread.
    CARE_FIELDS,
    CARE_SUSPECT, // As CARE_FIELDS, and --sample leaves none out.
    CARE_FULL,    // Each enters the runtime.
} SiteCare;

typedef struct {
    uintptr_t pc;      // A return address.
    uint32_t recorded; // How many of its accesses are in the trace.
    uint32_t number;   // In the trace; 0 until site_number has announced it.
    uint16_t module;
    uint16_t post; // From 1, or 0.
    uint8_t size;  // Of its accesses, or 0 if that varies.
    uint8_t care, heat;
    bool is_local : 1, is_suspect : 1, is_shared : 1, has_caller : 1;
    // In an explored run: whether it is a point, and in whose stretch it was last followed.
    SiteRole role : 8;
    uint32_t stretch;
} __attribute__((aligned(32))) Site;

extern Site sites[SITE_SLOTS];

Site *site_search(uintptr_t pc);

// Neighbouring code gets neighbouring slots, which keeps the table's touched part small.
static inline Site *site_slot(uintptr_t pc) {
    return &sites[pc >> 2 & (SITE_SLOTS - 1)];
}

static inline Site *site_find(uintptr_t pc) {
    Site *site = site_slot(pc);
    return __builtin_expect(site->pc == pc, 1) ? site : site_search(pc);
}

// The number by which records refer to the site; 0 if it is in no module that `heddle cc` built.
uint32_t site_number(Site *site);
// Notes the calls that led to the running thread's site, if heddle wants them.
void site_note_callers(Site *site);
SiteKey site_key(const Site *site);
bool site_is_within(const Site *site, uint32_t first_range, uint32_t range_count);

// Remembers that the module around `pc` was built by `heddle cc`.
void sites_add_module(uintptr_t pc);
// Forgets the modules that `dlclose` has unloaded, since others may take their addresses.
void sites_drop_unloaded(void);
// In a child of `fork`, whose trace knows no site or module yet.
void sites_start_again(void);
bool sites_is_instrumented(uintptr_t pc);
// Where the first such module is loaded.
uintptr_t sites_first_base(void);
