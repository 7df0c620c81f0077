// `heddle witness`: the faults that a stored trace can be reordered into.
#pragma once

#include "jobs/dynamic.h"

// With `replays`, each is replayed if the program is at hand; a notice says if it is not.
bool job_witness(const char *path, const RunOptions *options, bool replays, Report *report,
                 Error *error);
