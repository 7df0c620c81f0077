// The scheduler's side of an explored run: where there are decisions, and how they go.
//
// A decision comes before each operation whose order can matter: most synchronisation, and the
// plain accesses that the tool has seen race.
#pragma once

#include "runtime/explore/server.h"
#include "runtime/record/sites.h"

void explorer_start(void);
// The running thread has come to an operation. Returns whether there is a decision before it.
// `site` is NULL for a synchronisation operation.
bool explorer_arrives(Thread *self, Site *site);
// Whether a plain access is of no interest at all, as most of a long computation's are.
bool explorer_passes_over(const Thread *self, const Site *site, uintptr_t address);
// Returns NULL if no thread can run.
Thread *explorer_choose(Thread *from, bool yields);
// The running thread's operation has happened or, for an access, is about to.
void explorer_note_operation(Thread *self, Site *site, uint64_t value);
// The next random number of this run.
uint64_t explorer_random(void);
// Whether the script has no more turns.
bool explorer_is_past_script(void);
