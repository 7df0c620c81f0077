// The rule `deadlock`, for a lock whose holder can't release it: that thread has ended, or is
// interrupted by the signal handler that wants the lock.
#pragma once

#include "analyzer/checks/survey.h"

void check_stranded_lock(Survey *survey, const LockNode *node);
