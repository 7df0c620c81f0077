#include "runtime/explore/journal.h"

#include <string.h>

#include "runtime/sched/plan.h"
#include "runtime/sched/scheduler.h"

enum {
    MOST_PENDING = 1024
};

Entry *journal_add(Entry entry) {
    if (board->result.entry_count >= BOARD_ENTRIES - MOST_PENDING) {
        server_end_run(ENDING_CUT);
    }
    Entry *added = &board->entries[board->result.entry_count];
    *added = entry;
    added->marks |= plan_is_following() ? MARK_PLANNED : 0;
    board->result.entry_count++;
    return added;
}

Entry journal_pending(const Thread *thread) {
    const Operation *next = &thread->operation;
    unsigned marks = thread->handler_depth ? MARK_IN_HANDLER : 0;
    return (Entry){ENTRY_PENDING,          next->kind,        next->flags,
                   (uint8_t)marks,         thread->number,    site_key(site_find(next->pc)),
                   .object = next->object, .size = next->size};
}

Entry journal_stop(const Thread *self) {
    const Operation *next = &self->operation;
    return (Entry){ENTRY_STOP,
                   next->kind,
                   .thread = self->number,
                   site_key(site_find(next->pc)),
                   .sync = self->sync_count,
                   .ordinal = next->kind == EVENT_USE ? self->uses : scheduler_ordinal(self),
                   .other_thread = self->number};
}

void journal_note_module(uint32_t number, uintptr_t base, const char *path) {
    board->modules[number].base = base;
    strncpy(board->modules[number].path, path, BOARD_PATH - 1);
    board->module_count = number < board->module_count ? board->module_count : number + 1;
}

void journal_note_fault(WireFault fault, uint64_t signature) {
    board->result.fault = fault;
    board->result.signature = wire_child_name(signature, fault);
}

void journal_close(Ending ending) {
    RunResult *result = &board->result;
    each_live(thread) {
        bool is_done =
            thread == run.holder && ending != ENDING_REDUNDANT && thread->state == THREAD_RUNNABLE;
        if (!is_done && result->entry_count < BOARD_ENTRIES) {
            board->entries[result->entry_count++] = journal_pending(thread);
        }
    }
    result->ending = ending;
    result->accesses = run.tick;
    result->unseen |= run.touched_outside || run.header->gaps & GAP_FOREIGN ? UNSEEN_OUTSIDE : 0;
    result->unseen |= run.newest->number >= MASKED_THREADS ? UNSEEN_THREADS : 0;
}
