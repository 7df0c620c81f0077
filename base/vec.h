// The one growing array. A zeroed Vec is empty.
//
// Invariant: a Vec always grows in the same arena. Growth moves the items, so across a push keep an
// index, never a pointer, and never push to a copy of a Vec.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "base/arena.h"

#define Vec(Type)          \
    struct {               \
        Type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

typedef Vec(const char *) StringVec;
typedef Vec(uint32_t) IndexVec;

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

#define vec_reserve(arena, vec, needed)                                                            \
    do {                                                                                           \
        if ((size_t)(needed) > (vec)->capacity || !(vec)->items) {                                 \
            (vec)->items =                                                                         \
                vec_grow((arena), (vec)->items, &(vec)->capacity, (needed), sizeof *(vec)->items); \
        }                                                                                          \
    } while (0)

// The item is evaluated first, so computing it may itself push to the Vec.
#define vec_push(arena, vec, ...)                            \
    do {                                                     \
        __typeof__(*(vec)->items) pushed_item = __VA_ARGS__; \
        vec_reserve(arena, vec, (size_t)(vec)->count + 1);   \
        (vec)->items[(vec)->count++] = pushed_item;          \
    } while (0)

#define vec_append(arena, vec, other)                                        \
    do {                                                                     \
        for (uint32_t appended = 0; appended < (other)->count; appended++) { \
            vec_push(arena, vec, (other)->items[appended]);                  \
        }                                                                    \
    } while (0)

#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_pop(vec) ((vec)->items[--(vec)->count])

// Runs its body with `item` pointing at each element in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared.
#define vec_each(item, vec)                              \
    for (__typeof__(*(vec)->items) *item = (vec)->items; \
         item && item < (vec)->items + (vec)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define vec_sort(vec, compare)                                                  \
    do {                                                                        \
        if ((vec)->count > 1) {                                                 \
            qsort((vec)->items, (vec)->count, sizeof *(vec)->items, (compare)); \
        }                                                                       \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
// -1, 0 or 1, for qsort.
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

int compare_indexes(const void *left, const void *right);
int compare_strings(const void *left, const void *right);
