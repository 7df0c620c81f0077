// Putting the process back to where it stood before the program began, in place of a fork.
//
// All private writable memory is put back, libc's too, and every thread but the first is ended. New
// descriptors are closed, and signals get their old actions. Whatever else changes the kernel's
// state of the process must spoil the snapshot. A mistake here can only lose or invent a
// sighting: every fault is replayed in a new process.
#pragma once

#include "runtime/run.h"

// Before the first fork: has libc do once what each run would otherwise ask the kernel for.
void snapshot_prepare(void);
// Returns at once, and again after each snapshot_return, when `between_runs` has been called.
void snapshot_take(void (*between_runs)(void));
void snapshot_spoil(void);
// Call these before the program does so.
void snapshot_note_closing(int descriptor);
void snapshot_note_action(int signal_number);
// Any thread may call it, while all others are parked. It returns only if no snapshot is kept.
void snapshot_return(void);
