// Set-up on first use under a lock: whoever has come through `lock; if (!ready) {...}; unlock` may
// use what it sets up without the lock.
//
// Invariant: this recognises an idiom, so it may only lower the confidence of a finding.
#pragma once

#include "analyzer/checks/conflicts.h"

// Whether the first group is such set-up, and all accesses of the second come after its test.
bool is_set_up_lazily(Judge *judge, const AccessGroup *set_up, const AccessGroup *use);
