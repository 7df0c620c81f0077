// `check` as an editor needs it: on unsaved text, and with what is known of each variable.
#pragma once

#include "core/project/project.h"
#include "core/variable.h"

typedef struct {
    const char *path; // Resolved.
    FileContents text;
} OpenFile;

typedef Vec(OpenFile) OpenFileVec;

typedef struct {
    ProjectRequest sources;
    const char *flags_file; // A compile_flags.txt in the working directory, or NULL.
    OpenFileVec open_files;
    // Open C files that a database lacks are read with the flags of their nearest neighbour.
    StringVec strays;
    const char *cache_dir;
    unsigned workers;
    bool all;
    const char *baseline;  // May be NULL.
    uint64_t worst_damage; // With more than this, the files are read but not analysed.
} InspectOptions;

typedef struct {
    StringVec units;
    StringVec strays; // Those that were added to the project.
    uint64_t damage;  // Grows with all that could not be read.
    VariableVec variables;
} Inspection;

// The inspection lives in the report's arena.
bool job_inspect(const InspectOptions *options, Report *report, Inspection *inspection,
                 Error *error);
// Fails if the compiler can't be shown unsaved text, as when it is linked statically.
bool inspect_probe_compiler(Arena *arena, const char *compiler, Error *error);
