// What the jobs of the pushdown engine share.
#pragma once

#include "jobs/modelling.h"
#include "mc/pushdown/checker.h"

PushdownOptions pushdown_options_of(const Target *target, const VerifyOptions *options,
                                    double default_seconds, Report *report);
// Adds the figures, the pictures, and notices of what was narrowed or cut short.
void pushdown_tell(const PushdownResult *result, const PushdownOptions *options, Report *report);
// " That is with ...", or "". `bounds` are the caller's own.
const char *pushdown_bounds(const PushdownResult *result, const PushdownOptions *options,
                            StringVec bounds, Arena *arena);
// Once the fault has been replayed in vain, says so if --bits may be why.
void pushdown_take_narrowed(const PushdownFault *fault, unsigned bits, Report *report);
