// `heddle check`: static analysis of a project. It runs the preprocessor, and no code of the
// user's.
#pragma once

#include <stdio.h>

#include "base/progress.h"
#include "core/access_index.h"
#include "core/feedback.h"
#include "core/project/project.h"
#include "core/variable.h"

typedef struct {
    unsigned workers;
    Progress *progress;
    const char *cache_dir; // The out dir, or NULL to parse every file anew.
    // Comma-separated names of stages to print to `dump_stream`, "all", or NULL.
    const char *dump;
    FILE *dump_stream;
    bool infers_guards; // Print annotations there, instead of checking the rules.
    bool lists_idle_suppressions;
    VariableVec *variables; // Receives what is known of each; may be NULL.
    // Asked once all files are read, and before each program; may be NULL.
    bool (*is_worth_analysing)(void *context, const Report *report);
    void *context;
    Feedback *feedback; // To learn from runs, and to teach them; may be NULL.
} CheckOptions;

// Adds candidates of every confidence to the report, with the lock-order graph, statistics, and a
// notice for all that was skipped. Fails if an option is wrong or no file at all could be read.
// `accesses` may be NULL; else it receives every access and library call of the program.
bool job_check(const Project *project, const CheckOptions *options, Report *report,
               AccessIndex *accesses, Error *error);

// Only lists the accesses and library calls. Files that can't be read are passed over in silence.
void job_index_accesses(Arena *arena, const Project *project, unsigned workers,
                        const char *cache_dir, AccessIndex *accesses);
