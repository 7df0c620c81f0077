// What C++'s library does for compiled code, unseen: guarding the initialisation of a static
// variable, and freeing for `delete`. The originals are weak, since a C program has none.
#include "runtime/hooks/hooks.h"

#pragma weak __real___cxa_guard_acquire
#pragma weak __real___cxa_guard_release

WRAPPER(int, __cxa_guard_acquire, void *guard) {
    int is_first = __real___cxa_guard_acquire(guard);
    annotations_order(NOTE_ACQUIRE, guard, CALLER);
    return is_first;
}

// Compiled code looks at the guard's first byte with an atomic load.
WRAPPER(void, __cxa_guard_release, void *guard) {
    annotations_order(NOTE_RELEASE, guard, CALLER);
    __real___cxa_guard_release(guard);
}

static void note_deleting(uintptr_t pc) {
    if (current_thread) {
        current_thread->deleting_pc = pc;
    }
}

// Not every form has all three parameters, which does no harm in passing them on.
#define DELETE_WRAPPER(name)                                                  \
    __attribute__((weak)) void __real_##name(void *, size_t, size_t);         \
    EXPORTED void __wrap_##name(void *block, size_t size, size_t alignment) { \
        note_deleting(CALLER);                                                \
        __real_##name(block, size, alignment);                                \
        note_deleting(0);                                                     \
    }

DELETE_WRAPPER(_ZdlPv)
DELETE_WRAPPER(_ZdlPvm)
DELETE_WRAPPER(_ZdaPv)
DELETE_WRAPPER(_ZdaPvm)
