// PCT, after Burckhardt, Kothari, Musuvathi and Nagarakatte. Threads get random priorities, and at
// `depth` - 1 random turns the one that would run drops below all the rest.
#include "runtime/explore/pickers/picker.h"

enum {
    MOST_CHANGES = 32
};

static const uint64_t first_ranks = (uint64_t)1 << 62;
static uint64_t changes[MOST_CHANGES];
static uint64_t turn, yields;

static uint32_t change_count(void) {
    return board->orders.depth <= MOST_CHANGES ? board->orders.depth - 1 : MOST_CHANGES;
}

static void start(void) {
    for (uint32_t i = 0; i < change_count(); i++) {
        changes[i] = 1 + explorer_random() % board->orders.expected_turns;
    }
}

static Thread *highest(const Candidates *candidates) {
    Thread *best = candidates->threads[0];
    for (uint32_t i = 0; i < candidates->count; i++) {
        Thread *thread = candidates->threads[i];
        if (!thread->explored.rank) {
            thread->explored.rank = first_ranks + explorer_random() % first_ranks;
        }
        best = thread->explored.rank > best->explored.rank ? thread : best;
    }
    return best;
}

static Thread *pick(Candidates *candidates) {
    if (candidates->yielder) {
        candidates->yielder->explored.rank = first_ranks - MOST_CHANGES - ++yields;
    }
    turn++;
    for (uint32_t i = 0; i < change_count(); i++) {
        if (changes[i] == turn) {
            highest(candidates)->explored.rank = first_ranks - 1 - i;
        }
    }
    return highest(candidates);
}

const Picker pct_picker = {pick, start};
