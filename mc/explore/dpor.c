// Dynamic partial-order reduction with sleep sets, after Flanagan and Godefroid, with the source
// sets of Abdulla, Aronis, Jonsson and Sagonas. For each two operations of a run that conflict and
// that nothing else orders, it asks for a run in which the later comes first.
#include <string.h>

#include "mc/explore/strategy.h"

typedef struct {
    const Entry *entry;
    uint32_t node; // The turn in which it ran, or NONE.
    // For each thread, 1 + the index of its last operation that is known to come before this.
    uint32_t *clock;
} Operation;

typedef struct {
    Tree *tree;
    uint32_t width;
    Vec(Operation) operations;
    IndexVec by_serial;
    uint32_t **thread_clocks;
} Analysis;

static void join(uint32_t *clock, const uint32_t *other, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        clock[i] = other[i] > clock[i] ? other[i] : clock[i];
    }
}

static bool is_before(const Analysis *analysis, uint32_t index, const uint32_t *clock) {
    return index < clock[analysis->operations.items[index].entry->thread];
}

// The later could not have run without the earlier, so there is no other order to try.
static bool enables(const Entry *earlier, const Entry *later) {
    if (earlier->object != later->object || later->flags & FLAG_MAY_FAIL) {
        return false;
    }
    switch (earlier->kind) {
    case EVENT_UNLOCK:
        return later->kind == EVENT_LOCK || (later->kind == EVENT_READ_LOCK && !earlier->value);
    case EVENT_SEMAPHORE_POST:
        return later->kind == EVENT_SEMAPHORE_WAIT && !earlier->value;
    case EVENT_ONCE_DONE:
        return later->kind == EVENT_ONCE;
    default:
        return false;
    }
}

// The thread to go first is that of the first operation which the later needs, and which does not
// itself need the earlier.
static void reverse(Analysis *analysis, uint32_t earlier, const Entry *later,
                    const uint32_t *clock) {
    const Operation *operations = analysis->operations.items;
    if (operations[earlier].node >= analysis->tree->path.count) {
        return;
    }
    uint32_t first = later->thread;
    for (uint32_t i = earlier + 1; i < analysis->operations.count; i++) {
        if (is_before(analysis, i, clock) && !is_before(analysis, earlier, operations[i].clock)) {
            first = operations[i].entry->thread;
            break;
        }
    }
    Decision *node = &analysis->tree->path.items[operations[earlier].node];
    uint64_t candidates = node->entry.candidates;
    node->wanted |= candidates & thread_bit(first) ? thread_bit(first) : candidates;
}

static uint32_t *find_races(Analysis *analysis, Arena *scratch, const Entry *entry) {
    size_t size = analysis->width * sizeof(uint32_t);
    uint32_t *clock = arena_alloc(scratch, 2 * size);
    uint32_t *enablers = clock + analysis->width;
    if (analysis->thread_clocks[entry->thread]) {
        memcpy(clock, analysis->thread_clocks[entry->thread], size);
    }
    for (uint32_t i = analysis->operations.count; i--;) {
        const Operation *earlier = &analysis->operations.items[i];
        if (is_before(analysis, i, clock)) {
            continue;
        }
        if (enables(earlier->entry, entry)) {
            join(enablers, earlier->clock, analysis->width);
        } else if (entries_conflict(earlier->entry, entry)) {
            reverse(analysis, i, entry, clock);
            join(clock, earlier->clock, analysis->width);
        }
    }
    join(clock, enablers, analysis->width);
    return clock;
}

static void add_operation(Analysis *analysis, Arena *scratch, const Entry *entry, uint32_t node) {
    uint32_t *clock = find_races(analysis, scratch, entry);
    if (wire_is_sync(entry->kind)) {
        if (entry->cause && entry->cause <= analysis->by_serial.count) {
            uint32_t cause = analysis->by_serial.items[entry->cause - 1];
            join(clock, analysis->operations.items[cause].clock, analysis->width);
        }
        vec_push(scratch, &analysis->by_serial, analysis->operations.count);
    }
    vec_push(scratch, &analysis->operations, (Operation){entry, node, clock});
    clock[entry->thread] = analysis->operations.count;
    analysis->thread_clocks[entry->thread] = clock;
}

bool dpor_go_on(Tree *tree, const Journal *journal, Arena *scratch) {
    tree_extend(tree, journal);
    Analysis analysis = {tree, journal->thread_count,
                         .thread_clocks = arena_array(scratch, uint32_t *, journal->thread_count)};
    uint32_t nodes = 0;
    uint32_t turn = NONE;
    journal_each(entry, journal) {
        turn = entry->type == ENTRY_TURN ? nodes : turn;
        nodes += entry_is_node(entry);
        if (entry->type == ENTRY_OPERATION && entry->marks & MARK_POINT) {
            add_operation(&analysis, scratch, entry, turn);
        } else if (entry->type == ENTRY_PENDING) {
            find_races(&analysis, scratch, entry);
        }
    }
    // The end of the process conflicts with all that other threads could still have done.
    if (journal->result.ending != ENDING_REDUNDANT && turn < tree->path.count) {
        tree->path.items[turn].wanted = tree->path.items[turn].entry.candidates;
    }
    vec_each(node, &tree->path) {
        node->wants_all = true;
    }
    return tree_advance(tree);
}
