// The choices that a schedule makes, apart from which thread runs.
#pragma once

#include "runtime/run.h"

// The steps must outlive the run.
void choices_start(const WireStep *first, const WireStep *end);
// Counts one more chance of the calling thread to make such a choice. Returns whether a schedule
// or the explorer makes it. The explorer picks among `count` outcomes, of which the first is the
// usual one: those listed, or else the numbers from 0. If there are none, it makes no choice.
bool choices_take(WireChoice kind, const uint32_t *outcomes, uint64_t count, uint64_t *outcome);
// The same, of something that either happens or does not.
bool choices_take_fault(WireChoice kind);
// Counts an allocation of the program's own. Sets errno if it is to fail.
bool choices_fail_allocation(uintptr_t pc);
