// A schedule taken as a regression test, and what it came to.
//
// Invariant: only TEST_REPAIRED is a pass, and its reason says how far heddle searched.
#pragma once

#include "core/finding.h"

typedef enum {
    TEST_STILL_FAILS,
    TEST_FAILS_OTHERWISE, // The replay showed another fault.
    TEST_MASKED,          // Only another schedule shows the fault.
    TEST_REPAIRED,
    TEST_UNDECIDED, // The replay or the search was not done in full.
    TEST_NOT_RUN,
} TestOutcome;

enum {
    TEST_OUTCOME_COUNT = TEST_NOT_RUN + 1
};

typedef struct {
    const char *path;
    TestOutcome outcome;
    const char *reason;     // May have several lines.
    const Finding *finding; // Of a test that fails or is masked. It names the schedule to replay.
    StringVec remarks;      // What the replay and the search said besides.
} ScheduleTest;

typedef Vec(ScheduleTest) ScheduleTestVec;

static inline const char *test_outcome_name(TestOutcome outcome) {
    static const char *const names[TEST_OUTCOME_COUNT] = {
        "still fails", "fails otherwise", "masked", "repaired", "undecided", "could not be run"};
    return names[outcome];
}
