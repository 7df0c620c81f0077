// Partial order sampling, after Yuan, Yang and Gu. Each operation gets a random priority, which is
// drawn again whenever one that conflicts with it runs.
#include "runtime/explore/journal.h"
#include "runtime/explore/pickers/picker.h"

static Thread *pick(Candidates *candidates) {
    Thread *best = candidates->threads[0];
    for (uint32_t i = 0; i < candidates->count; i++) {
        Thread *thread = candidates->threads[i];
        if (!thread->explored.rank) {
            thread->explored.rank = explorer_random() | 1;
        }
        best = thread->explored.rank > best->explored.rank ? thread : best;
    }
    Entry chosen = journal_pending(best);
    each_live(thread) {
        if (thread->explored.rank) {
            Entry other = journal_pending(thread);
            thread->explored.rank = entries_conflict(&chosen, &other) ? 0 : thread->explored.rank;
        }
    }
    best->explored.rank = 0;
    return best;
}

const Picker pos_picker = {pick};
