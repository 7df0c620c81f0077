// Running a target under the runtime, and collecting its trace.
#pragma once

#include "core/schedule.h"
#include "witness/trace/symbols.h"
#include "witness/trace/trace.h"

typedef struct {
    Arena *arena;
    Target target;     // Its binaries grow as runs show them.
    StringVec command; // With the arguments.
    StringVec binaries;
    Symbols *symbols;
    const char *scratch; // The folder for the files of runs in progress.
    double timeout;      // For one run; 0 for none.
    uint64_t start_time;
    uint64_t run_count, timeout_count;
    uint64_t stray_count;   // Processes that outlived their run, and were ended.
    const char *barren_end; // How the first run to start no thread ended, or NULL.
} Launcher;

typedef struct {
    ScheduleStepVec steps; // May be empty.
    Location watched[2];   // The lines of an expected race, or unknown.
    ChoiceVec choices;
    WireFault expected;    // Some faults are looked for only if they are expected.
    uint64_t longest_spin; // With that, in accesses; 0 for the runtime's own patience.
    uint64_t seed;         // Of the policy that runs the threads after the steps.
    bool shows_output;     // The program prints to standard error, rather than being captured.
    bool inherits_input;
    bool is_debugged;              // gdb runs it, on heddle's own streams, and stops at the fault.
    const char *debugged_function; // The frame to show there, or NULL.
    bool outlives_interrupt; // The caller wants the trace even so, and delivers the signal itself.
} Launch;

// Builds the target if it is made of sources. A launcher that opened must be closed.
bool launcher_open(Arena *arena, const Target *target, const char *out_dir, unsigned workers,
                   Launcher *launcher, Error *error);
void launcher_close(Launcher *launcher);

// The file that a run starts; NULL if there is none of its name.
const char *launcher_program(const Launcher *launcher);
// Adds a file that `heddle cc` built to those that the target is known to run.
void launcher_learn_binary(Launcher *launcher, const char *path);

// What follows the schedule, and looks for its fault.
Launch launch_of_schedule(const Schedule *schedule);
// However the program ends, there is a trace; this fails only if it never ran under the runtime,
// or its trace could not be written. `recorded` may be NULL, else it receives the raw file.
bool launch_run(Launcher *launcher, const Launch *launch, Arena *arena, Trace *trace,
                FileContents *recorded, Error *error);
