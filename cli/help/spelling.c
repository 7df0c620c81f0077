#include "cli/help/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
    SHORTEST_PREFIX = 3,
    LETTERS_FOR_A_SLIP = 3,
};

static size_t least(size_t left, size_t right) {
    return left < right ? left : right;
}

// How many letters must be added, dropped, changed or swapped with the next. Case is free.
static size_t slips_between(Arena *arena, const char *typed, const char *word) {
    size_t rows = strlen(typed) + 1;
    size_t width = strlen(word) + 1;
    size_t cells = rows * width;
    size_t *slips = arena_array(arena, size_t, cells);
    for (size_t at = 0; at < cells; at++) {
        size_t i = at / width;
        size_t j = at % width;
        if (i == 0 || j == 0) {
            slips[at] = i + j;
            continue;
        }
        bool differs = tolower((unsigned char)typed[i - 1]) != word[j - 1];
        slips[at] =
            least(least(slips[at - width], slips[at - 1]) + 1, slips[at - width - 1] + differs);
        if (i > 1 && j > 1 && typed[i - 1] == word[j - 2] && typed[i - 2] == word[j - 1]) {
            slips[at] = least(slips[at], slips[at - 2 * width - 2] + 1);
        }
    }
    return slips[cells - 1];
}

const char *spelling_nearest(Arena *arena, const char *typed, const StringVec *words) {
    size_t length = strlen(typed);
    const char *nearest = NULL;
    size_t fewest = length / LETTERS_FOR_A_SLIP + 1;
    vec_each(word, words) {
        if (length >= SHORTEST_PREFIX && strncasecmp(*word, typed, length) == 0) {
            return *word;
        }
        size_t slips = slips_between(arena, typed, *word);
        if (slips < fewest) {
            nearest = *word;
            fewest = slips;
        }
    }
    return nearest;
}
