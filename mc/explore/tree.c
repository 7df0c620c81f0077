#include "mc/explore/tree.h"

void tree_post(const Tree *tree, Arena *scratch, Board *board) {
    Script script = {0};
    uint64_t asleep = 0;
    vec_each(node, &tree->path) {
        const Entry *entry = &node->entry;
        script_add(scratch, &script, entry);
        if (entry->type == ENTRY_TURN) {
            asleep = (entry->asleep | node->done) & ~thread_bit(entry->thread);
        }
    }
    script_post(&script, board);
    board->orders.asleep = tree->uses_sleep_sets ? asleep : 0;
}

static bool is_same_decision(const Entry *known, const Entry *entry) {
    return known->type == entry->type && known->thread == entry->thread &&
           (known->type == ENTRY_TURN ? known->candidates == entry->candidates
                                      : known->alternatives == entry->alternatives);
}

void tree_extend(Tree *tree, const Journal *journal) {
    uint32_t place = 0;
    uint32_t running = 0;
    journal_each(entry, journal) {
        if (entry_is_node(entry)) {
            if (place < tree->path.count &&
                !is_same_decision(&tree->path.items[place].entry, entry)) {
                break;
            }
            if (place++ == tree->path.count) {
                vec_push(tree->arena, &tree->path,
                         (Decision){*entry, running, .done = thread_bit(entry->thread)});
            }
        }
        running = entry->thread;
    }
    // The path stays as it is, so that the search still comes to an end.
    tree->is_erratic |= place < tree->path.count;
}

bool tree_advance(Tree *tree) {
    for (; tree->path.count; tree->path.count--) {
        Decision *node = &vec_last(&tree->path);
        Entry *entry = &node->entry;
        if (entry->type == ENTRY_CHOICE) {
            if (node->wants_all && ++entry->alternative < entry->alternatives) {
                return true;
            }
            continue;
        }
        uint64_t untried = node->wanted & entry->candidates & ~node->done & ~entry->asleep;
        if (untried) {
            entry->thread = (uint32_t)__builtin_ctzll(untried);
            node->done |= thread_bit(entry->thread);
            return true;
        }
    }
    return false;
}
