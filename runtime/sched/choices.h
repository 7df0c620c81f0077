// The choices that a schedule makes, apart from which thread runs.
#pragma once

#include "runtime/run.h"

// The steps must outlive the run.
void choices_start(const WireStep *first, const WireStep *end);
// Counts one more chance of the calling thread to make such a choice. Returns whether the schedule
// makes it; `value` may be NULL.
bool choices_take(WireChoice kind, uint64_t *value);
// Counts an allocation of the program's own. Sets errno if it is to fail.
bool choices_fail_allocation(uintptr_t pc);
