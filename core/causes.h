// One finding for each cause: what several engines or runs find merges, at the highest evidence.
#pragma once

#include "core/finding.h"

// The finding that has the same cause, of the highest evidence if there are several; or NULL.
Finding *causes_find(const FindingVec *findings, const Finding *finding);
// Adds the finding, or merges it with those of its cause. The result is valid until the next call.
Finding *causes_add(Arena *arena, FindingVec *findings, const Finding *finding);
