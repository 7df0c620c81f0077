// The page that the driver shares with the injector: which fault to cause, and what came of it.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#define PLAN_VARIABLE "HEDDLE_FAULT_PLAN"

typedef enum {
    EVENT_NONE,
    EVENT_ALLOCATION,         // By heddle's own code.
    EVENT_LIBRARY_ALLOCATION, // By any library, libc included.
    EVENT_WRITE,              // Also the creation, growth or renaming of a file or folder.
    EVENT_SPAWN,              // A process, a thread, or the pipes to a process.
    EVENT_KINDS,
} Event;

enum {
    MOST_CHILDREN = 256
};

typedef struct {
    char path[512];
    pid_t pid;
    double start, seconds;
} Spawned;

typedef struct {
    Event failing;
    unsigned nth;        // From 1.
    bool is_lasting;     // Later ones fail too, as on a full disk.
    unsigned size_limit; // For every file of heddle and its descendants; 0 for none.
    unsigned victim;     // The child to kill, from 1; 0 for none.
    double delay;        // From its start.

    atomic_uint counts[EVENT_KINDS];
    atomic_uint child_count;
    atomic_bool has_struck;
    Spawned children[MOST_CHILDREN];
} Plan;
