// `heddle explore`: run the real binary under many controlled schedules, and prove what they show.
#pragma once

#include "jobs/verify.h"

// What is asked of `explore` beside the program, its network and its faults.
typedef struct {
    const char *strategy;       // NULL for the default.
    uint32_t depth, most_turns; // 0 for the defaults.
    uint32_t until;             // A bit for each rule.
    const char *from;           // A trace or a schedule, which names the program.
    uint32_t at;                // How many of its steps to take, if `has_at`.
    bool has_at;
    StringVec watched, listener;
} ExploreRequest;

typedef struct {
    VerifyOptions verify; // Its timeout is that of the whole search.
    ExploreRequest request;
    uint64_t runs;         // 0 for the default.
    bool is_time_a_budget; // Even though `runs` is given.
    const char *proof_dir; // Takes the out dir's place for new schedules, unless it is NULL.
} ExploreJob;

// `target` is NULL with `from`. Sets the report's verdict. An interrupt ends the job early, and is
// left for the caller to deliver.
bool job_explore(const Target *target, const ExploreJob *job, Report *report, Error *error);
