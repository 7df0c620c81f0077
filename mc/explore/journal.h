// What one explored run did, and how to have it done again.
#pragma once

#include "witness/run/runner.h"

typedef struct {
    Orders orders;
    RunResult result;
    const Entry *entries;
    uint32_t first_threads; // How many processes there are, each of which starts with one.
    uint32_t thread_count;
} Journal;

// The turns and choices with which a run is to begin.
typedef struct {
    IndexVec turns;
    Vec(ScriptedChoice) choices;
} Script;

typedef Vec(SiteKey) SiteKeyVec;

// NOLINTBEGIN(bugprone-macro-parentheses): `entry` is a name being declared.
#define journal_each(entry, journal)              \
    for (const Entry *entry = (journal)->entries; \
         entry < (journal)->entries + (journal)->result.entry_count; entry++)
// NOLINTEND(bugprone-macro-parentheses)

// The run that the runner has just made. It lasts until the next.
Journal journal_view(const Runner *runner, const Launcher *launcher);
Journal journal_copy(Arena *arena, const Journal *journal);
// Whether the entry is of a plain access, or of an atomic one.
static inline bool entry_touches_memory(const Entry *entry) {
    return entry->type == ENTRY_OPERATION && wire_touches_memory(entry->kind);
}

// What a run costs, in turns or their like.
uint64_t run_work(const RunResult *result, uint32_t thread_count);

// These cover the entries before `end`.
Script journal_script(Arena *arena, const Journal *journal, uint32_t end);
// Preemptions, and choices of a fault.
uint32_t journal_cost(const Journal *journal, uint32_t end);
// Whether taking another alternative than the first is a fault, such as a failed allocation.
static inline bool choice_is_fault(unsigned kind) {
    return kind != CHOICE_CHOOSE && kind != CHOICE_WAITER;
}

// Puts the script on the board, after its orders.
void script_post(const Script *script, Board *board);
// The spawn path of each thread.
StringVec journal_thread_names(Arena *arena, const Journal *journal, const Target *target);
