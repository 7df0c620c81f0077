// The steps of a schedule: those that a witness asks for, and those that a run really took.
#pragma once

#include "core/schedule.h"
#include "witness/predict/predict.h"

// Each thread runs as far as its next node, which leaves the goal's threads at their targets. For
// harm, they then go on in the harmful order.
ScheduleStepVec steps_of_witness(Arena *arena, const Model *model, Rule rule,
                                 const Witness *witness);
// Their names and files are copied, so the steps outlive the trace.
ScheduleStepVec steps_taken(Arena *arena, const Trace *trace);
// Only those that end at the stops among these events.
ScheduleStepVec steps_between(Arena *arena, const Trace *trace, uint32_t first, uint32_t end);
// Whether every stop at an access is given by its line alone, and so would survive a rebuild.
bool steps_are_portable(const ScheduleStepVec *steps);
