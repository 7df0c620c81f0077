// What a detector flags and no window can settle: it becomes a lead, a candidate, or both.
#pragma once

#include "witness/prover.h"

// `is_searched` says whether the trace's windows were.
void alarms_take(Prover *prover, const Trace *trace, const Detector *detector, bool is_searched);
