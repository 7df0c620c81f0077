// Which findings of a baseline each of today's findings continues.
//
// Invariant: a name alone never makes a finding known. It must also share a file with its forebear,
// or be where that one's code went.
#pragma once

#include "base/memo.h"
#include "core/finding.h"
#include "core/source_text.h"

typedef struct {
    Arena *arena;
    const FindingVec *known, *findings;
    SourceText *sources;
    IndexVec *forebears; // For each finding: indexes into `known`.
    bool *lives_on;      // For each known finding.
    Memo present_lines;
} Kinship;

// The findings' lines are marked. The result lives as long as `arena`.
Kinship kinship_find(Arena *arena, const FindingVec *known, const FindingVec *findings,
                     SourceText *sources);
// Whether a known place's file still has a line that reads the same.
bool kinship_line_remains(Kinship *kinship, const Side *known);
// Whether the line that took a known lock is still there, after the same lines.
bool kinship_taking_remains(Kinship *kinship, const HeldLock *known);
// A hash of the last name in a spelling: "depth" for both `e->threads[i].depth` and `t->depth`.
uint64_t spelling_key(const char *spelling);
