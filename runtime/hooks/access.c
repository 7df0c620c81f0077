// The calls that -fsanitize=thread puts before plain accesses.
#include "runtime/explore/explorer.h"
#include "runtime/explore/journal.h"
#include "runtime/hooks/hooks.h"
#include "runtime/record/filter.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/steer.h"

static void take_slowly(Thread *self, Site *site, const Operation *access) {
    if (annotations_hide(self, access)) {
        // It is still a point, since the thread may be spinning, but it can race with nothing.
        scheduler_access_point(self, site, &(Operation){access->kind, .pc = access->pc});
        run.tick++;
        return;
    }
    if (run.tick >= run.attention_tick || site->recorded < FULLY_RECORDED || site->post ||
        steer_is_holding()) {
        scheduler_access_point(self, site, access);
    }
    run.tick++;
    if (run.is_explored) {
        explorer_note_operation(self, site,
                                site->size ? memory_value(access->object, access->size) : 0);
    } else {
        filter_consider(self, site, access);
    }
}

void access_range(Thread *self, Operation access) {
    take_slowly(self, site_find(access.pc), &access);
}

static __attribute__((noinline)) void access_slowly(uintptr_t address, size_t size, WireKind kind,
                                                    uintptr_t pc) {
    Thread *self = run_enter();
    if (!self) {
        if (run.active) {
            thread_notice_foreign();
        }
        return;
    }
    Site *site = site_find(pc);
    site->size = (uint8_t)size;
    if (run.is_explored && explorer_passes_over(self, site, address)) {
        run.tick++;
        journal_note_unseen(run.newest->number ? UNSEEN_ACCESSES : 0);
    } else {
        take_slowly(self, site,
                    &(Operation){.kind = (uint8_t)kind, .object = address, .size = size, .pc = pc});
    }
    run_leave(self);
}

// The common case calls nothing: a well-known site touches memory that its thread owns.
static inline __attribute__((always_inline)) void access_fixed(uintptr_t address, size_t size,
                                                               WireKind kind, uintptr_t pc) {
    const Site *site = site_slot(pc);
    if (__builtin_expect(
            run.tick < atomic_load_explicit(&thread_gate.open_until, memory_order_relaxed) &&
                site->pc == pc && filter_absorbs(site, address, kind == EVENT_WRITE),
            1)) {
        // Read anew, so that it takes one instruction, which no handler can come between.
        atomic_signal_fence(memory_order_seq_cst);
        run.tick++;
    } else {
        access_slowly(address, size, kind, pc);
    }
}

static void report_flagged(WireKind kind, uint8_t flags, const void *address, size_t size,
                           uintptr_t pc) {
    Thread *self = size ? run_enter() : NULL;
    if (self) {
        if (sites_is_instrumented(pc)) {
            access_range(self, (Operation){.kind = (uint8_t)kind,
                                           .flags = flags,
                                           .object = (uintptr_t)address,
                                           .size = size,
                                           .pc = pc});
        }
        run_leave(self);
    }
}

static void report(WireKind kind, const void *address, size_t size, uintptr_t pc) {
    report_flagged(kind, 0, address, size, pc);
}

void report_hidden_write(const void *address, size_t size, uintptr_t pc) {
    report_flagged(EVENT_WRITE, FLAG_HIDDEN_STATE, address, size, pc);
}

void report_read(const void *address, size_t size, uintptr_t pc) {
    report(EVENT_READ, address, size, pc);
}

void report_write(const void *address, size_t size, uintptr_t pc) {
    report(EVENT_WRITE, address, size, pc);
}

// A vector's access counts as two, which the common case can take.
#define ACCESS_HOOK(name, size, kind)                                                        \
    EXPORTED void __tsan_##name(const void *address) {                                       \
        access_fixed((uintptr_t)address, (size) > GRANULE ? GRANULE : (size), kind, CALLER); \
        if ((size) > GRANULE) {                                                              \
            access_fixed((uintptr_t)address + GRANULE, GRANULE, kind, CALLER);               \
        }                                                                                    \
    }

#define ACCESS_HOOKS(size)                              \
    ACCESS_HOOK(read##size, size, EVENT_READ)           \
    ACCESS_HOOK(write##size, size, EVENT_WRITE)         \
    ACCESS_HOOK(unaligned_read##size, size, EVENT_READ) \
    ACCESS_HOOK(unaligned_write##size, size, EVENT_WRITE)

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

EXPORTED void __tsan_read_range(const void *address, size_t size) {
    report(EVENT_READ, address, size, CALLER);
}

EXPORTED void __tsan_write_range(const void *address, size_t size) {
    report(EVENT_WRITE, address, size, CALLER);
}

// A constructor or destructor of C++ often stores the table that is there already.
EXPORTED void __tsan_vptr_update(void *const *address, const void *table) {
    if (*address != table) {
        access_fixed((uintptr_t)address, sizeof table, EVENT_WRITE, CALLER);
    }
}

EXPORTED void __tsan_vptr_read(void *const *address) {
    access_fixed((uintptr_t)address, sizeof *address, EVENT_READ, CALLER);
}

// Each instrumented file calls this from a constructor.
EXPORTED void __tsan_init(void) {
    run_start(CALLER);
    Thread *self = run_enter();
    if (self) {
        sites_add_module(CALLER);
        run_leave(self);
    }
}

// Call paths come from unwinding, and only at a fault, so `heddle cc` turns these two off.
EXPORTED void __tsan_func_entry(const void *caller) {
    (void)caller;
}

EXPORTED void __tsan_func_exit(void) {
}
