// What a program tells a race detector: heddle's own annotations, those of
// <sanitizer/tsan_interface.h>, and the older dynamic annotations that ThreadSanitizer also takes.
#include "runtime/hooks/hooks.h"
#include "runtime/record/log.h"
#include "runtime/record/sites.h"

enum {
    MOST_BENIGN = 1024,
    TRY_LOCK_FAILED = 1 << 5, // Among the flags of __tsan_mutex_post_lock.
};

static struct { uintptr_t start, end; } benign[MOST_BENIGN];

static unsigned benign_count;

bool annotations_hide(const Thread *self, const Operation *access) {
    for (unsigned i = 0; i < benign_count; i++) {
        if (access->object >= benign[i].start && access->object < benign[i].end) {
            return true;
        }
    }
    return self->ignored[access->kind == EVENT_WRITE] != 0;
}

void annotations_forget(uintptr_t block, size_t size) {
    for (unsigned i = benign_count; i--;) {
        if (benign[i].start - block < size) {
            benign[i] = benign[--benign_count];
        }
    }
}

void annotations_order(WireKind kind, const volatile void *object, uintptr_t pc) {
    Thread *self = run_enter();
    if (self) {
        log_note(kind, site_number(site_find(pc)), (uintptr_t)object, 0, 0);
        run_leave(self);
    }
}

static void ignore(int reads, int writes) {
    Thread *self = run_enter();
    if (self) {
        self->ignored[0] += reads > 0 || self->ignored[0] ? reads : 0;
        self->ignored[1] += writes > 0 || self->ignored[1] ? writes : 0;
        run_leave(self);
    }
}

static void add_benign(const volatile void *address, size_t size) {
    Thread *self = run_enter();
    if (!self) {
        return;
    }
    bool is_known = false;
    for (unsigned i = 0; i < benign_count; i++) {
        is_known |= benign[i].start == (uintptr_t)address;
    }
    if (!is_known && benign_count < MOST_BENIGN) {
        benign[benign_count].start = (uintptr_t)address;
        benign[benign_count++].end = (uintptr_t)address + size;
    }
    run_leave(self);
}

#define ORDERING(name, kind)                            \
    INTERPOSED void name(const volatile void *object) { \
        annotations_order(kind, object, CALLER);        \
    }

ORDERING(heddle_happens_before, NOTE_RELEASE)
ORDERING(heddle_happens_after, NOTE_ACQUIRE)
ORDERING(__tsan_release, NOTE_RELEASE)
ORDERING(__tsan_acquire, NOTE_ACQUIRE)

// The dynamic annotations all begin with a file and a line.
#define PLACED_ORDERING(name, kind)                                                 \
    INTERPOSED void name(const char *file, int line, const volatile void *object) { \
        (void)file, (void)line;                                                     \
        annotations_order(kind, object, CALLER);                                    \
    }

PLACED_ORDERING(AnnotateHappensBefore, NOTE_RELEASE)
PLACED_ORDERING(AnnotateHappensAfter, NOTE_ACQUIRE)
PLACED_ORDERING(WTFAnnotateHappensBefore, NOTE_RELEASE)
PLACED_ORDERING(WTFAnnotateHappensAfter, NOTE_ACQUIRE)
PLACED_ORDERING(AnnotateRWLockReleased, NOTE_RELEASE)
PLACED_ORDERING(AnnotateRWLockAcquired, NOTE_ACQUIRE)

#define BENIGN_RANGE(name)                                                                        \
    INTERPOSED void name(const char *file, int line, const volatile void *address, size_t size) { \
        (void)file, (void)line;                                                                   \
        add_benign(address, size);                                                                \
    }

BENIGN_RANGE(AnnotateBenignRaceSized)
BENIGN_RANGE(WTFAnnotateBenignRaceSized)

INTERPOSED void AnnotateBenignRace(const char *file, int line, const volatile void *address) {
    (void)file, (void)line;
    add_benign(address, 1);
}

#define IGNORING(name, reads, writes) \
    INTERPOSED void name(void) {      \
        ignore(reads, writes);        \
    }

IGNORING(AnnotateIgnoreReadsBegin, 1, 0)
IGNORING(AnnotateIgnoreReadsEnd, -1, 0)
IGNORING(AnnotateIgnoreWritesBegin, 0, 1)
IGNORING(AnnotateIgnoreWritesEnd, 0, -1)
IGNORING(__tsan_ignore_thread_begin, 1, 1)
IGNORING(__tsan_ignore_thread_end, -1, -1)

// A lock of the program's own: its inside is ignored, and each release comes before the next
// acquire.
IGNORING(__tsan_mutex_pre_lock, 1, 1)
IGNORING(__tsan_mutex_post_unlock, -1, -1)
IGNORING(__tsan_mutex_pre_signal, 1, 1)
IGNORING(__tsan_mutex_post_signal, -1, -1)
IGNORING(__tsan_mutex_pre_divert, -1, -1)
IGNORING(__tsan_mutex_post_divert, 1, 1)

INTERPOSED void __tsan_mutex_post_lock(const void *lock, unsigned flags) {
    ignore(-1, -1);
    if (!(flags & TRY_LOCK_FAILED)) {
        annotations_order(NOTE_ACQUIRE, lock, CALLER);
    }
}

INTERPOSED int __tsan_mutex_pre_unlock(const void *lock) {
    annotations_order(NOTE_RELEASE, lock, CALLER);
    ignore(1, 1);
    return 1;
}

// These tell heddle nothing that it needs. Those that have a result get one that is not null.
#define WITHOUT_EFFECT(name)          \
    INTERPOSED uintptr_t name(void) { \
        return 1;                     \
    }

WITHOUT_EFFECT(__tsan_mutex_create)
WITHOUT_EFFECT(__tsan_mutex_destroy)
WITHOUT_EFFECT(__tsan_external_register_tag)
WITHOUT_EFFECT(__tsan_external_register_header)
WITHOUT_EFFECT(__tsan_external_assign_tag)
WITHOUT_EFFECT(__tsan_external_read)
WITHOUT_EFFECT(__tsan_external_write)
WITHOUT_EFFECT(__tsan_get_current_fiber)
WITHOUT_EFFECT(__tsan_create_fiber)
WITHOUT_EFFECT(__tsan_destroy_fiber)
WITHOUT_EFFECT(__tsan_switch_to_fiber)
WITHOUT_EFFECT(__tsan_set_fiber_name)
WITHOUT_EFFECT(__tsan_flush_memory)
WITHOUT_EFFECT(__sanitizer_print_stack_trace)
WITHOUT_EFFECT(__sanitizer_set_death_callback)
WITHOUT_EFFECT(__sanitizer_set_report_path)
WITHOUT_EFFECT(__sanitizer_set_report_fd)
WITHOUT_EFFECT(__sanitizer_symbolize_pc)
WITHOUT_EFFECT(AnnotateCondVarSignal)
WITHOUT_EFFECT(AnnotateCondVarSignalAll)
WITHOUT_EFFECT(AnnotateCondVarWait)
WITHOUT_EFFECT(AnnotateEnableRaceDetection)
WITHOUT_EFFECT(AnnotateExpectRace)
WITHOUT_EFFECT(AnnotateFlushExpectedRaces)
WITHOUT_EFFECT(AnnotateFlushState)
WITHOUT_EFFECT(AnnotateIgnoreSyncBegin)
WITHOUT_EFFECT(AnnotateIgnoreSyncEnd)
WITHOUT_EFFECT(AnnotateMemoryIsInitialized)
WITHOUT_EFFECT(AnnotateMemoryIsUninitialized)
WITHOUT_EFFECT(AnnotateMutexIsNotPHB)
WITHOUT_EFFECT(AnnotateMutexIsUsedAsCondVar)
WITHOUT_EFFECT(AnnotateNewMemory)
WITHOUT_EFFECT(AnnotateNoOp)
WITHOUT_EFFECT(AnnotatePCQCreate)
WITHOUT_EFFECT(AnnotatePCQDestroy)
WITHOUT_EFFECT(AnnotatePCQGet)
WITHOUT_EFFECT(AnnotatePCQPut)
WITHOUT_EFFECT(AnnotatePublishMemoryRange)
WITHOUT_EFFECT(AnnotateRWLockCreate)
WITHOUT_EFFECT(AnnotateRWLockCreateStatic)
WITHOUT_EFFECT(AnnotateRWLockDestroy)
WITHOUT_EFFECT(AnnotateThreadName)
WITHOUT_EFFECT(AnnotateTraceMemory)
WITHOUT_EFFECT(AnnotateUnpublishMemoryRange)

INTERPOSED int RunningOnValgrind(void) {
    return 0;
}
