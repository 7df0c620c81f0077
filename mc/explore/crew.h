// The copies of the program that make a search's runs, one for each worker.
#pragma once

#include "mc/explore/strategy.h"

// A systematic strategy, and how far it has come.
typedef struct {
    const Strategy *strategy; // NULL if there is none.
    Tree tree;
    bool is_open;
} Lane;

// A run of a round, and what came of it.
typedef struct {
    Trial trial;
    bool is_studied; // Its journal is wanted, whatever it shows.

    bool is_made;
    bool is_barren; // It made no choice, and started no thread.
    RunResult result;
    uint32_t thread_count;
    const Journal *journal; // NULL unless it is studied, or one of its lessons may be new.
    LessonVec lessons;
} Run;

typedef struct {
    Arena *arena;
    Knowledge *knowledge;
    Launch stem;
    const char *peers; // As for runner_open.
    Vec(Runner) runners;
    uint32_t posted_points; // How many the runners' boards have.
    double deadline;        // On clock_seconds.
    double patience;        // For one run, in seconds.
    bool is_gone;           // The program makes no more runs.
} Crew;

// Starts copies until there are so many. The crew must be dismissed even if this fails.
bool crew_hire(Crew *crew, unsigned count, Error *error);
void crew_dismiss(Crew *crew);
// Makes the runs, but none after the deadline or an interrupt. What it keeps is in `arena`.
void crew_run_round(Crew *crew, Arena *arena, Run *runs, size_t count, Lane *lane);
// One run, with the points of the last round. The journal lasts until the next.
Journal crew_run(Crew *crew, const Orders *orders, const Script *script);
// One of the lane's, whose tree is then moved on.
Journal crew_run_lane(Crew *crew, const Orders *orders, Lane *lane, Arena *scratch);
