// Writing the journal of an explored run, which takes the place of its trace.
#pragma once

#include "runtime/explore/server.h"
#include "runtime/record/sites.h"

// Ends the run if the journal is full.
Entry *journal_add(Entry entry);
// The operation that the thread stands before, as an ENTRY_PENDING.
Entry journal_pending(const Thread *thread);
// Where the running thread stands, as an ENTRY_STOP.
Entry journal_stop(const Thread *self);
void journal_note_module(uint32_t number, uintptr_t base, const char *path);
// The run is about to end at this fault.
void journal_note_fault(WireFault fault, uint64_t signature);
// Adds what each thread stands before, and the result.
void journal_close(Ending ending);

// The first process exits with it.
static inline void journal_note_status(int status) {
    if (run.is_explored) {
        board->result.status = status;
        board->result.has_exited = true;
    }
}

static inline void journal_note_unseen(unsigned what) {
    if (run.is_explored) {
        board->result.unseen |= what;
    }
}
