// A schedule: a program, the fault that it is expected to show, and the steps that lead there.
// docs/formats.md describes the file.
//
// Invariant: a schedule holds no addresses, so it outlives the binary that it was made on.
#pragma once

#include "core/finding.h"
#include "core/target.h"

enum {
    SCHEDULE_VERSION = 1
};

// A step that runs no thread, but says what the run must have come to.
typedef enum {
    MARK_NONE,
    MARK_LAP,   // If it is the last step, the state is that of the lap before.
    MARK_HOLDS, // A global holds a value.
} Mark;

// Runs a thread until it has done `sync` synchronisation operations, and on to a stop: its next
// such operation or, if `at_access`, a plain access.
typedef struct {
    const char *thread;
    uint64_t sync;
    bool at_access, is_write;
    bool at_use; // The stop is instead its `ordinal`th call on a stream, file or the like.
    Location at; // The stop's file and line, if known.
    // Which access of that kind on that line, from 1, since the step began or last synchronised.
    uint64_t occurrence;
    // Used where `occurrence` is 0: which access of any kind since the thread last synchronised.
    uint64_t ordinal;

    Mark mark;
    const char *variable;
    uint64_t offset, size, value; // At most four bytes of it, and their bits.
} ScheduleStep;

// In the order of WireChoice, and then of NetWayKind. Those of the network count as one kind of
// chance, which each call on it is.
typedef enum {
    CHOOSES_VALUE,
    CHOOSES_RANDOM,
    CHOOSES_ALLOCATION,
    CHOOSES_WAKE_UP,
    CHOOSES_CLOCK,
    CHOOSES_SHORT,
    CHOOSES_ACCEPT,
    CHOOSES_LATE,
    CHOOSES_LOSS,
    CHOOSES_DUP,
    CHOOSES_REORDER,
    CHOOSES_RESET,
} ChoiceKind;

// What happens at a thread's `occurrence`th chance of that kind, counted from 1.
typedef struct {
    const char *thread;
    ChoiceKind kind;
    uint64_t occurrence, value;
} Choice;

typedef Vec(Choice) ChoiceVec;

typedef Vec(ScheduleStep) ScheduleStepVec;

// In the order of WirePost.
typedef enum {
    BEFORE_ACCESS,
    BEFORE_LOCK,
    BEFORE_NESTED_LOCK,
} PostKind;

// A line at which threads are held back, now and then, while the others go on.
typedef struct {
    Location at;
    PostKind kind;
    uint64_t patience; // In microseconds, for which a held thread may wait for input to the others.
    uint64_t arrival;  // Which of a thread's arrivals is known to be of use, from 1; or 0.
    uint64_t reach;    // For how many operations of the others a first or useful hold may last.
} Post;

typedef Vec(Post) PostVec;

// One of the processes that a command starts.
typedef struct {
    const char *program; // NULL for the first of all.
    uint64_t occurrence; // Among those of that program, from 1.
} ProcessName;

typedef struct {
    Target target;
    uint64_t start_time; // What the program's clock shows at first, in seconds since the epoch.
    Rule rule;
    const char *subject;
    FrameVec places; // Where each side of the fault stands.
    ScheduleStepVec steps;
    ChoiceVec choices;
    ProcessName process;     // To which those two apply.
    PostVec posts;           // They apply to all.
    uint64_t seed;           // Of the policy that runs the threads where no step does.
    const char *message;     // Of a fault that a run can agree with, but not describe.
    const char *edited_file; // On reading: a source whose lines have moved or changed, or NULL.
} Schedule;

bool schedule_write(const Schedule *schedule, const char *path, Error *error);
// Lines that have moved since are found again by their text.
bool schedule_read(Arena *arena, const char *path, Schedule *schedule, Error *error);
