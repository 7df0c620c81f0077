// Schedules as regression tests: each is replayed, and searched around if it shows no fault.
#pragma once

#include "jobs/replay.h"
#include "jobs/suite/nearby.h"

typedef struct {
    ReplayOptions replay;
    NearbyOptions nearby;
} SuiteOptions;

// Fills the report's tests, and adds the finding of each that fails. A schedule that can't be run
// is a test too, and a skip. `operands` are schedules and folders of them.
bool job_suite(const StringVec *operands, const SuiteOptions *options, Report *report,
               Error *error);
// As job_replay, but a masked fault is a finding too. A search that is cut short only warns.
bool job_replay_and_search(const char *path, const SuiteOptions *options, Report *report,
                           Error *error);
