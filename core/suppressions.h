// Comments of the form `heddle: ignore[RULE] reason`, which hide the findings on one line.
//
// A comment covers its own line or, if it stands alone, the next line that has code.
#pragma once

#include "base/map.h"
#include "core/location.h"
#include "core/overlay.h"
#include "core/rule.h"

typedef struct {
    Location at;
    uint32_t covered_line;
    uint32_t rules;    // A bit for each.
    const char *fault; // Why it is ill-formed, and so hides nothing; or NULL.
    bool is_used;
} Suppression;

typedef Vec(Suppression) SuppressionVec;

// Starts zeroed, and reads each file when it is first asked about.
typedef struct {
    const Overlay *overlay; // May be NULL.
    Interner paths;
    Vec(SuppressionVec) files;
} Suppressions;

SuppressionVec suppressions_in(Arena *arena, Suppressions *suppressions, const char *path);
// The comment that hides the rule on any line of the range, or NULL. The caller marks it as used.
Suppression *suppression_find(Arena *arena, Suppressions *suppressions, Rule rule,
                              const Location *at);
