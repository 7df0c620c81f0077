// Serving runs. The program stops before its own code starts, and each run goes on from there: in a
// forked copy or, where that is safe, in the same process with its memory put back.
#pragma once

#include "runtime/board.h"
#include "runtime/run.h"

extern Board *board; // NULL unless the run is explored.

// Whether it is known to call nothing that blocks, or starts a thread, without a hook.
static inline bool server_is_self_contained(void) {
    return run.is_explored && board->may_restore;
}

// Maps the board, if heddle has named one.
void server_attach(void);
// Returns at the start of each run.
void server_serve(void);
// Ends the run. The caller holds the turn, unless no thread is left.
_Noreturn void server_end_run(Ending ending);
// The same at the end of `exit`. It returns unless the process is restored, since a script may be
// waiting for its output.
void server_note_exit(void);
