// Which lines of a function, and of those that it calls, some argument can reach.
#pragma once

#include "mc/pushdown/checker.h"

// Writes the lcov file, and tells the report. Lines of the file `left_out` don't count. Unless the
// search `is_whole`, what it did not reach may yet be reachable.
bool coverage_write(const PushdownResult *result, const char *left_out, bool is_whole,
                    const char *path, Report *report, Error *error);
