// Running a target under the runtime, and collecting its trace.
#pragma once

#include "core/report.h"
#include "core/schedule.h"
#include "witness/detect/live.h"
#include "witness/trace/recording.h"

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
    uint64_t kill_count;  // Of replays that SIGKILL ended before they came to a fault.
    bool ends_by_kill;    // A recorded run ended so too, as a server that a script stops may.
    uint64_t trace_limit; // In bytes for each process; 0 for the runtime's own.
    uint32_t sampled;     // As in Recording.
    LocationVec local_lines, suspect_lines; // For the runtime to skip, and to follow closely.
    double longest_run;                     // In seconds, of those that were not steered.
    const char *barren_end;                 // How the first run to start no thread ended, or NULL.
} Launcher;

typedef struct {
    ScheduleStepVec steps; // May be empty.
    Location watched[2];   // The lines of an expected race, or unknown.
    ChoiceVec choices;
    ProcessName process; // To which the steps and choices apply.
    PostVec posts;
    bool notes_calls;
    const LiveListener *listener; // May be NULL.
    WireFault expected;           // Some faults are looked for only if they are expected.
    uint64_t longest_spin;        // With that, in accesses; 0 for the runtime's own patience.
    uint64_t seed;                // Of the policy that runs the threads after the steps.
    bool shows_output; // The program prints to standard error, rather than being captured.
    bool inherits_input;
    bool is_debugged;              // gdb runs it, on heddle's own streams, and stops at the fault.
    const char *debugged_function; // The frame to show there, or NULL.
    bool outlives_interrupt; // The caller wants the trace even so, and delivers the signal itself.
} Launch;

// Builds the target if it is made of sources. A launcher that opened must be closed.
bool launcher_open(Arena *arena, const Target *target, const char *out_dir, unsigned workers,
                   Launcher *launcher, Error *error);
void launcher_close(Launcher *launcher);
// Says if replays were killed, which would otherwise pass for runs that showed no fault.
void launcher_report_kills(const Launcher *launcher, Report *report);

// Whether a run takes so long that few replays can be afforded.
static inline bool launcher_is_slow(const Launcher *launcher) {
    return !target_is_built_by_heddle(&launcher->target) && launcher->longest_run > 4;
}

// The file that a run starts; NULL if there is none of its name.
const char *launcher_program(const Launcher *launcher);
// Adds a file that `heddle cc` built to those that the target is known to run.
void launcher_learn_binary(Launcher *launcher, const char *path);

// What follows the schedule, and looks for its fault.
Launch launch_of_schedule(const Schedule *schedule);
// However the program ends, there is a recording; this fails only if it never ran under the
// runtime, or a trace could not be written. The recording must be closed, even then.
bool launch_record(Launcher *launcher, const Launch *launch, Arena *arena, Recording *recording,
                   Error *error);
// The same, for only the trace that says most about the launch. It can't be searched.
bool launch_run(Launcher *launcher, const Launch *launch, Arena *arena, Trace *trace, Error *error);
// Has later launches know the binaries that the trace shows.
void launcher_learn_trace(Launcher *launcher, const Trace *trace);
bool launcher_learn_recording(Launcher *launcher, const Recording *recording, Error *error);
