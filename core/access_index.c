#include "core/access_index.h"

#include <string.h>

#include "base/text.h"

static int compare_uses(const void *left_item, const void *right_item) {
    const SourceUse *left = left_item;
    const SourceUse *right = right_item;
    int order = location_compare(&left->at, &right->at);
    order = order ? order : COMPARE(left->at.end_column, right->at.end_column);
    order = order ? order : COMPARE(left->kind, right->kind);
    return order ? order : strcmp(left->spelling, right->spelling);
}

void access_index_sort(AccessIndex *index) {
    vec_sort(index, compare_uses);
}

static uint32_t first_on_line(const AccessIndex *index, const Location *near) {
    Location start = {.file = near->file, .line = near->line};
    uint32_t low = 0;
    uint32_t high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (location_compare(&index->items[middle].at, &start) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Compilers point into the expression, at its last operator; of nested expressions that hold the
// column, the innermost is therefore the one meant.
static uint64_t mismatch(const SourceUse *use, const Location *near, uint32_t size,
                         const char *variable) {
    uint64_t start = use->at.column;
    uint64_t end = use->at.end_line == use->at.line ? use->at.end_column : start + 1000;
    uint64_t distance = near->column < start  ? start - near->column
                        : near->column >= end ? near->column - end + 1
                                              : 0;
    uint64_t wrong_size = size && use->size && size != use->size;
    uint64_t wrong_name = variable && !same_string(use->subject, variable);
    return wrong_name << 61 | wrong_size << 60 | distance << 30 | (end - start);
}

const SourceUse *access_index_find(const AccessIndex *index, const Location *near, UseKind kind,
                                   uint32_t size, const char *variable) {
    const SourceUse *best = NULL;
    for (uint32_t i = first_on_line(index, near);
         i < index->count && location_same_line(&index->items[i].at, near); i++) {
        const SourceUse *use = &index->items[i];
        if (use->kind == kind && !use->is_private &&
            (!best || mismatch(use, near, size, variable) < mismatch(best, near, size, variable))) {
            best = use;
        }
    }
    return best;
}
