// A program that waits for orders on a board, and makes one explored run for each.
//
// Invariant: once the runner is closed, no process that it started is left.
#pragma once

#include "runtime/board.h"
#include "witness/run/launch.h"

typedef struct {
    Board *board;
    ProcessSpec spec;
    Text plan;
    int board_file, plan_file;
    Companion server;    // None if the command is a script, which is then started for each run.
    bool needs_solitude; // Copies of it that run side by side could get in each other's way.
} Runner;

// Every run first follows `stem`. `peers` is NAME=value for the live peer cache, or NULL. It must
// be closed by the same thread, even if this fails.
bool runner_open(Arena *arena, const Launcher *launcher, const Launch *stem, const char *peers,
                 Runner *runner, Error *error);
void runner_close(Runner *runner);
// How its waiting program has ended, as "was ended by SIGKILL"; NULL if it has not.
const char *runner_describe_loss(Arena *arena, const Runner *runner);
// Carries out the board's orders. A run that is not over by `deadline`, on clock_seconds, or when
// heddle is interrupted, has ENDING_TIMED_OUT. Returns false if the program is gone for good.
bool runner_run(Runner *runner, double deadline);
