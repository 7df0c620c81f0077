// Iterative preemption bounding, after Musuvathi and Qadeer's CHESS: all schedules with no
// preemption, then all with one, and so on. A fault that is chosen counts as a preemption.
#include "mc/explore/strategy.h"

static bool deviates(const Decision *node) {
    return node->entry.type == ENTRY_TURN ? __builtin_popcountll(node->done) > 1
                                          : node->entry.alternative != 0;
}

static void want_within_bound(Tree *tree, Decision *node, bool may_preempt) {
    const Entry *entry = &node->entry;
    if (entry->type == ENTRY_CHOICE) {
        node->wants_all = may_preempt || !choice_is_fault(entry->kind);
        tree->is_pruned |= !node->wants_all;
    } else if (may_preempt || !(entry->marks & MARK_CONTINUES)) {
        node->wanted = entry->candidates;
    } else {
        tree->is_pruned |= entry->candidates != thread_bit(node->running);
    }
}

bool chess_go_on(Tree *tree, const Journal *journal, Arena *scratch) {
    (void)scratch;
    tree_extend(tree, journal);
    uint32_t preemptions = 0;
    uint32_t turns = 0;
    // Shards share out the decisions at which a run first leaves the usual way.
    bool has_deviated = tree->shard_count < 2;
    for (uint32_t i = 0; i < tree->path.count; i++) {
        Decision *node = &tree->path.items[i];
        turns += node->entry.type == ENTRY_TURN;
        if ((!tree->depth || turns <= tree->depth) &&
            (has_deviated || i % tree->shard_count == tree->shard)) {
            want_within_bound(tree, node, preemptions < tree->bound);
        }
        preemptions += entry_disturbs(&node->entry, node->running);
        has_deviated |= deviates(node);
    }
    if (tree_advance(tree)) {
        return true;
    }
    bool has_more = tree->is_pruned;
    tree->bound += has_more;
    tree->is_pruned = false;
    return has_more;
}
