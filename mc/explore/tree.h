// The depth-first search that systematic strategies share. It keeps only the path of the last run,
// and at each of its decisions the alternatives that a strategy wants and that are still untried.
#pragma once

#include "mc/explore/journal.h"

typedef struct {
    Entry entry;      // An ENTRY_TURN or ENTRY_CHOICE, with the alternative that is being tried.
    uint32_t running; // The thread of the entry before.
    uint64_t wanted, done; // Of a turn: sets of threads.
    bool wants_all;        // Of a choice.
} Decision;

typedef struct {
    Arena *arena;
    Vec(Decision) path;
    bool uses_sleep_sets;
    bool is_erratic; // The same script has led to different runs.

    // For bounded strategies.
    uint32_t bound, depth; // Preemptions and turns; a depth of 0 is no limit.
    uint32_t shard, shard_count;
    bool is_pruned; // The bound has kept something out.
} Tree;

// Puts the path on the board as its script, after its orders.
void tree_post(const Tree *tree, Arena *scratch, Board *board);
// Extends the path by the decisions of the run that it led to.
void tree_extend(Tree *tree, const Journal *journal);
// Moves to the next alternative. Returns false, with an empty path, if there is none.
bool tree_advance(Tree *tree);

static inline bool entry_is_node(const Entry *entry) {
    return entry->type == ENTRY_TURN || (entry->type == ENTRY_CHOICE && entry->alternatives > 1);
}
