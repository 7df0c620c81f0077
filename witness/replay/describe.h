// A fault or a witness as a finding. It is EVIDENCE_PREDICTED: only the caller knows of a replay.
#pragma once

#include "witness/detect/detector.h"
#include "witness/predict/predict.h"
#include "witness/replay/names.h"

// The fault that ended the namer's trace.
Finding describe_fault(const Namer *namer);
// The model is of the namer's trace. A trace has no call paths, so each side has only its function.
Finding describe_witness(const Namer *namer, const Model *model, Rule rule, const Witness *witness);
// As describe_witness, but with no locks or steps: enough to tell its cause.
Finding describe_goal(const Namer *namer, const Model *model, Rule rule, const Goal *goal);
// The same for two accesses that a detector has flagged.
Finding describe_meeting(const Namer *namer, const Meeting *meeting);
Finding describe_inversion(const Namer *namer, const Inversion *inversion);
// Adds the locks that the thread holds at that node.
void describe_held_locks(const Namer *namer, const Model *model, uint32_t target, Side *side);
