#include "mc/explore/journal.h"

#include <string.h>

static bool starts_thread(const Entry *entry) {
    return entry->type == ENTRY_OPERATION && entry->kind == EVENT_CREATE &&
           !(entry->flags & FLAG_FAILED);
}

Journal journal_view(const Runner *runner, const Launcher *launcher) {
    const Board *board = runner->board;
    uint32_t processes = launcher->target.processes.count + 1;
    Journal journal = {board->orders, board->result, board->entries, processes, processes};
    journal_each(entry, &journal) {
        // Only a wild write of the program's leads to this.
        if (entry->thread >= journal.thread_count) {
            journal.result.entry_count = (uint32_t)(entry - journal.entries);
            break;
        }
        journal.thread_count += starts_thread(entry);
    }
    return journal;
}

Journal journal_copy(Arena *arena, const Journal *journal) {
    Journal copy = *journal;
    copy.entries = arena_copy(arena, journal->entries, journal->result.entry_count * sizeof(Entry));
    return copy;
}

uint64_t run_work(const RunResult *result, uint32_t thread_count) {
    enum {
        ACCESSES_IN_A_TURN = 64,
        TURNS_IN_A_THREAD = 10,
        TURNS_IN_A_FORK = 150,
    };
    return 1 + result->turn_count + result->accesses / ACCESSES_IN_A_TURN +
           (uint64_t)thread_count * TURNS_IN_A_THREAD + (result->is_restored ? 0 : TURNS_IN_A_FORK);
}

void script_add(Arena *arena, Script *script, const Entry *entry) {
    if (entry->type == ENTRY_TURN) {
        vec_push(arena, &script->turns, entry->thread);
    } else if (entry->type == ENTRY_CHOICE && entry->alternative) {
        vec_push(
            arena, &script->choices,
            (ScriptedChoice){entry->thread, entry->kind, entry->occurrence, entry->alternative});
    }
}

Script journal_script(Arena *arena, const Journal *journal, uint32_t end) {
    Script script = {0};
    for (uint32_t i = 0; i < end; i++) {
        script_add(arena, &script, &journal->entries[i]);
    }
    return script;
}

uint32_t journal_cost(const Journal *journal, uint32_t end) {
    uint32_t cost = 0;
    uint32_t running = 0;
    for (const Entry *entry = journal->entries; entry < journal->entries + end; entry++) {
        cost += entry_disturbs(entry, running);
        running = entry->thread;
    }
    return cost;
}

void script_post(const Script *script, Board *board) {
    Orders *orders = &board->orders;
    orders->turn_count = script->turns.count < BOARD_TURNS ? script->turns.count : BOARD_TURNS;
    orders->choice_count =
        script->choices.count < BOARD_CHOICES ? script->choices.count : BOARD_CHOICES;
    for (uint32_t i = 0; i < orders->turn_count; i++) {
        board->turns[i] = script->turns.items[i];
    }
    for (uint32_t i = 0; i < orders->choice_count; i++) {
        board->choices[i] = script->choices.items[i];
    }
}

StringVec journal_thread_names(Arena *arena, const Journal *journal, const Target *target) {
    StringVec names = {0};
    uint32_t *children = arena_array(arena, uint32_t, journal->thread_count);
    vec_push(arena, &names, "main");
    vec_each(process, &target->processes) {
        vec_push(arena, &names, arena_printf(arena, "%s/main", process->name));
    }
    journal_each(entry, journal) {
        if (starts_thread(entry)) {
            vec_push(arena, &names,
                     arena_printf(arena, "%s.%u", names.items[entry->thread],
                                  ++children[entry->thread]));
        }
    }
    return names;
}
