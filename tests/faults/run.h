// One run of heddle in the working directory, with or without the injector.
#pragma once

#include "base/memo.h"
#include "tests/faults/plan.h"

typedef struct {
    const char *heddle, *injector, *plan_path;
    Plan *plan;
    Arena *arena;
    Memo *sound_states; // What faults have left behind, and a clean run has worked after.
} Rig;

typedef struct {
    pid_t pid;
    int output;
    double start;
} Running;

typedef struct {
    int status; // The exit status, or -1.
    int signal; // The one that ended it, or 0.
    bool hung;
    double seconds;
    const char *text; // Both streams.
} Ending;

Running run_start(Arena *arena, const Rig *rig, const char *words, bool is_injected);
// Returns whether it has ended within that time.
bool run_await(const Running *run, double seconds);
Ending run_finish(Arena *arena, const Running *run);
Ending run_plainly(Arena *arena, const Rig *rig, const char *words);
// Ends the driver, when it is the rig and not heddle that does not work.
_Noreturn void give_up(const char *message);
