// The calls whose results a schedule may choose: random numbers, and allocations that fail.
#include <errno.h>
#include <stdlib.h>

#include "runtime/explore/journal.h"
#include "runtime/explore/states.h"
#include "runtime/hooks/hooks.h"
#include "runtime/sched/choices.h"

// The explorer leaves these alone: a program may count on what its own seed gives.
static bool is_random_planned(uint64_t *value) {
    journal_note_unseen(UNSEEN_RANDOM);
    states_move_on();
    return choices_take(CHOICE_RANDOM, NULL, 0, value);
}

WRAPPER(int, rand, void) {
    uint64_t value = 0;
    return is_random_planned(&value) ? (int)value : __real_rand();
}

WRAPPER(long, random, void) {
    uint64_t value = 0;
    return is_random_planned(&value) ? (long)value : __real_random();
}

// It replaces the weak one of heddle.h, or of the program.
EXPORTED int heddle_choose(int count);

int heddle_choose(int count) {
    uint64_t value = 0;
    if (!choices_take(CHOICE_CHOOSE, NULL, count > 0 ? (uint64_t)count : 1, &value)) {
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
