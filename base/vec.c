#include "base/vec.h"

#include <assert.h>
#include <string.h>

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    assert(needed <= UINT32_MAX);
    size_t old = *capacity;
    size_t wanted = old < 4 ? 4 : old + (old < 4096 ? old : old / 2);
    if (wanted < needed || wanted > UINT32_MAX) {
        wanted = needed;
    }
    *capacity = (uint32_t)wanted;
    return arena_grow(arena, items, old * item_size, wanted * item_size);
}

int compare_indexes(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

int compare_strings(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
