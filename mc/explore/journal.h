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

// Keys for maps. Unlike hash_combine, this keeps a site apart from its neighbours whatever small
// number is mixed in.
static inline uint64_t key_mix(uint64_t key, uint64_t number) {
    return wire_child_name(key, number);
}

// The same for both orders.
static inline uint64_t key_of_sites(SiteKey left, SiteKey right) {
    return key_mix(left, 0) + key_mix(right, 0);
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

// Whether the entry is a preemption or the choice of a fault. `running` made the entry before.
static inline bool entry_disturbs(const Entry *entry, uint32_t running) {
    return entry->type == ENTRY_TURN
               ? entry->marks & MARK_CONTINUES && entry->thread != running
               : entry->type == ENTRY_CHOICE && entry->alternative && choice_is_fault(entry->kind);
}

// Adds the entry if it is a turn, or a choice of another alternative than the first.
void script_add(Arena *arena, Script *script, const Entry *entry);
// Puts the script on the board, after its orders.
void script_post(const Script *script, Board *board);
// The spawn path of each thread.
StringVec journal_thread_names(Arena *arena, const Journal *journal, const Target *target);
