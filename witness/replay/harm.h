// Suspected harm, in the user's terms.
#pragma once

#include "witness/predict/suspects.h"
#include "witness/replay/names.h"

// It is EVIDENCE_PREDICTED. Its sides are the victim, the rival and any opener.
Finding harm_describe(const Namer *namer, const Model *model, Rule rule, const Goal *goal);
// Makes the harm the likely cause of the fault that its replay showed.
void harm_explain(Arena *arena, const Finding *harm, Finding *fault);
// Where to hold the thread that came first, so that the other can overtake it.
Post harm_post(const Namer *namer, const Model *model, const Goal *goal);
