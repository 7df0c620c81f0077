// Head counts: integers that go up for each thread or job and down when it is done, and that a loop
// polls until they reach zero.
//
// Invariant: this recognises an idiom, so it may only change the confidence of a finding.
#pragma once

#include "analyzer/passes/paths.h"

typedef enum {
    HEAD_COUNT_NONE,
    HEAD_COUNT_SOUND,
    HEAD_COUNT_BROKEN, // It can be zero while some are still at work.
} HeadCount;

typedef struct HeadCounts HeadCounts;

HeadCounts *head_counts_find(Arena *arena, const Contexts *contexts, const Program *program);
// What the event lowers, or polls for zero.
HeadCount head_count_at(const HeadCounts *counts, Point point);
// Whether the event counts a user in, behind a test by which the waiter can keep new ones out.
bool head_count_is_raised(const HeadCounts *counts, Point point);
