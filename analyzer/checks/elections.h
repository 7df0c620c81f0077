// Elections: code that only one of several like threads runs, since it stands behind a test that
// only one passes: `if (id == 0)`, the last to count down, or the serial thread of a barrier.
//
// Invariant: this recognises an idiom, so it may only lower the confidence of a finding.
#pragma once

#include "analyzer/checks/conflicts.h"

// Whether all accesses of both groups stand behind the same such test.
bool have_one_winner(Judge *judge, const AccessGroup *left, const AccessGroup *right);
