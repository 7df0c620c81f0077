// A result that is announced by a flag: one thread fills it in and then sets `job->is_done` under a
// lock, and another uses it only where it has found that flag set.
//
// Invariant: this recognises an idiom, so it may only lower the confidence of a finding.
#pragma once

#include "analyzer/checks/conflicts.h"

// Whether all accesses of the first group come before such a flag, and all of the second after it.
bool is_announced_by_flag(Judge *judge, const AccessGroup *before, const AccessGroup *after);
