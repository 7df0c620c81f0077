// The search around a schedule that no longer shows its fault.
#pragma once

#include "jobs/explore.h"

typedef struct {
    VerifyOptions verify;
    uint64_t runs; // For each of the search's two parts; 0 for the default.
} NearbyOptions;

typedef struct {
    const Finding *same; // The schedule's fault, with a new schedule; or NULL.
    FindingVec others;
    const char *extent; // Sentences on what was searched.
    const char *gap;    // Why finding nothing says nothing, or NULL.
} Nearby;

// Whether the finding is the fault that the schedule was saved for.
bool is_fault_of(Arena *arena, const Schedule *schedule, const Finding *finding);
// `schedule` was read from `path`, which is never written to.
Nearby nearby_search(Arena *arena, const char *path, const Schedule *schedule,
                     const NearbyOptions *options);
