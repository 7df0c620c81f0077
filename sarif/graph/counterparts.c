#include "sarif/graph/counterparts.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"

// What two nodes must have in common besides their label, from the surest to the loosest.
typedef enum {
    LIKE_ALONE_IN_FILE, // No other node has the label and the file.
    LIKE_ALONE,
    LIKE_NEIGHBOURS, // The edges, and the labels at their other ends.
    LIKE_WAYS_IN,
    LIKE_WAYS_OUT,
    LIKE_COUNT,
} Likeness;

// How much of a word is left without the place that it names: nothing of "queue.c:12", since files
// are renamed, and the function of "push:12".
static size_t length_without_place(const char *word, size_t length) {
    size_t end = length;
    while (end && ispunct((unsigned char)word[end - 1])) {
        end--;
    }
    size_t digits = end;
    while (digits && isdigit((unsigned char)word[digits - 1])) {
        digits--;
    }
    if (digits == end || digits < 2 || word[digits - 1] != ':' || memchr(word, '"', length)) {
        return length;
    }
    return memchr(word, '.', digits) ? 0 : digits;
}

uint64_t label_key(Arena *arena, const char *label) {
    Text kept = {.arena = arena};
    for (const char *next = utf8_printable(arena, label ? label : ""); *next;) {
        size_t length = strcspn(next, " \n`");
        text_add_bytes(&kept, next, length_without_place(next, length));
        next += length + (next[length] != '\0');
    }
    return hash_string(text_string(&kept), 0);
}

// Sums make the order of edges count for nothing.
static uint64_t *keys_of(Arena *arena, const Graph *graph, Likeness likeness) {
    uint64_t *labels = arena_array(arena, uint64_t, graph->nodes.count);
    uint64_t *keys = arena_array(arena, uint64_t, graph->nodes.count);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        keys[i] = labels[i] = label_key(arena, node->label);
        if (likeness == LIKE_ALONE_IN_FILE && node->at.file) {
            keys[i] = hash_string(path_base_name(node->at.file), keys[i]);
        }
    }
    vec_each(edge, &graph->edges) {
        uint64_t label = label_key(arena, edge->label);
        bool has_ends = likeness == LIKE_NEIGHBOURS;
        if (has_ends || likeness == LIKE_WAYS_IN) {
            keys[edge->to] += hash_combine(label, has_ends ? labels[edge->from] : 0);
        }
        if (has_ends || likeness == LIKE_WAYS_OUT) {
            keys[edge->from] += hash_combine(~label, has_ends ? labels[edge->to] : 0);
        }
    }
    return keys;
}

static bool is_alone(const uint64_t *keys, uint32_t count, uint32_t node) {
    for (uint32_t i = 0; i < count; i++) {
        if (i != node && keys[i] == keys[node]) {
            return false;
        }
    }
    return true;
}

static int compare_places(const void *left, const void *right, void *graph) {
    const GraphNode *nodes = ((const Graph *)graph)->nodes.items;
    int order =
        COMPARE(nodes[*(const uint32_t *)left].at.line, nodes[*(const uint32_t *)right].at.line);
    return order ? order : compare_indexes(left, right);
}

// Lines move, but they keep their order, so that settles ties.
static const uint32_t *in_source_order(Arena *arena, const Graph *graph) {
    uint32_t *order = arena_array(arena, uint32_t, graph->nodes.count);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        order[i] = i;
    }
    qsort_r(order, graph->nodes.count, sizeof *order, compare_places, (void *)graph);
    return order;
}

uint32_t *counterparts_find(Arena *arena, const Graph *graph, const Graph *earlier) {
    uint32_t count = graph->nodes.count;
    uint32_t *counterparts = arena_array(arena, uint32_t, count);
    memset(counterparts, 0xFF, count * sizeof *counterparts);
    bool *is_taken = arena_array(arena, bool, earlier->nodes.count);
    const uint32_t *order = in_source_order(arena, graph);
    const uint32_t *old_order = in_source_order(arena, earlier);
    for (Likeness likeness = 0; likeness < LIKE_COUNT; likeness++) {
        const uint64_t *keys = keys_of(arena, graph, likeness);
        const uint64_t *old_keys = keys_of(arena, earlier, likeness);
        for (const uint32_t *node = order; node < order + count; node++) {
            for (uint32_t i = 0; counterparts[*node] == NO_COUNTERPART && i < earlier->nodes.count;
                 i++) {
                uint32_t old = old_order[i];
                if (!is_taken[old] && keys[*node] == old_keys[old] &&
                    (likeness > LIKE_ALONE || (is_alone(keys, count, *node) &&
                                               is_alone(old_keys, earlier->nodes.count, old)))) {
                    counterparts[*node] = old;
                    is_taken[old] = true;
                }
            }
        }
    }
    return counterparts;
}
