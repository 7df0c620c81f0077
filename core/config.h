// heddle.json: what a project tells heddle about itself. docs/configuration.md describes the file.
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum {
    CONFIG_VERSION = 1
};

typedef enum {
    DOES_LOCK,
    DOES_READ_LOCK,
    DOES_TRY_LOCK,
    DOES_UNLOCK,
    DOES_SPAWN,
    DOES_JOIN,
    DOES_ALLOCATE,
    DOES_FREE,
} Doing;

// One of the project's own primitives. Arguments are counted from 1, and 0 is none.
typedef struct {
    const char *name;
    Doing does;
    unsigned object;       // The lock, the thread to join, or the block to free.
    const char *lock_name; // Instead, for a lock that is no argument.
    bool succeeds_with_true;
    unsigned function, argument, handle; // Of a spawn.
} ProjectFunction;

typedef struct {
    const char *path; // NULL if there is no file.
    Vec(ProjectFunction) functions;
    StringVec flags;    // For the preprocessor, with resolved paths.
    StringVec excluded; // Resolved files and folders, which are left out of folders and databases.
} Config;

// Reads the nearest heddle.json from the working directory upward. None is an empty Config.
bool config_load(Arena *arena, Config *config, Error *error);
bool config_excludes(const Config *config, const char *resolved);
