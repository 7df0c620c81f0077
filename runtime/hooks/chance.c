// The calls whose results a schedule may choose: random numbers, and allocations that fail.
#include <errno.h>
#include <stdlib.h>

#include "runtime/hooks/hooks.h"
#include "runtime/sched/choices.h"

WRAPPER(int, rand, void) {
    uint64_t value = 0;
    return choices_take(CHOICE_RANDOM, &value) ? (int)value : __real_rand();
}

WRAPPER(long, random, void) {
    uint64_t value = 0;
    return choices_take(CHOICE_RANDOM, &value) ? (long)value : __real_random();
}

// It replaces the weak one of heddle.h, or of the program.
EXPORTED int heddle_choose(int count);

int heddle_choose(int count) {
    uint64_t value = 0;
    if (!choices_take(CHOICE_CHOOSE, &value)) {
        value = (uint64_t)__real_rand();
    }
    return count > 0 ? (int)(value % (uint64_t)count) : 0;
}

WRAPPER(void *, malloc, size_t size) {
    return choices_fail_allocation(CALLER) ? NULL : __real_malloc(size);
}

WRAPPER(void *, calloc, size_t count, size_t size) {
    return choices_fail_allocation(CALLER) ? NULL : __real_calloc(count, size);
}

WRAPPER(void *, aligned_alloc, size_t alignment, size_t size) {
    return choices_fail_allocation(CALLER) ? NULL : __real_aligned_alloc(alignment, size);
}

WRAPPER(int, posix_memalign, void **block, size_t alignment, size_t size) {
    return choices_fail_allocation(CALLER) ? ENOMEM : __real_posix_memalign(block, alignment, size);
}
