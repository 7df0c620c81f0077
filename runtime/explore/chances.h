// The choices of an explored run, apart from which thread goes on.
#pragma once

#include "runtime/explore/server.h"

// How many alternatives the thread has at such a chance, out of `count`, within the run's bounds.
uint64_t chances_allowed(const Thread *self, WireChoice kind, uint64_t count);
// Picks one, and writes it in the journal. `outcomes` is NULL if each stands for its own number.
uint64_t chances_pick(Thread *self, WireChoice kind, const uint32_t *outcomes, uint64_t count);
// Writes down a choice that a schedule has made.
void chances_note_planned(const Thread *self, WireChoice kind, uint64_t outcome);
