// The C front end: from a project's files to linked programs.
//
// Invariant: whatever could not be read is named in a NOTICE_SKIPPED, and the rest is still
// lowered. The result depends neither on the number of workers nor on the cache.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/progress.h"
#include "core/project/project.h"

typedef struct {
    unsigned workers;
    Progress *progress;
    const char *cache_dir; // The out dir that holds the cache, or NULL for no cache.
} FrontOptions;

// The program lives until this returns, but its strings live as long as the report's arena.
typedef void ProgramVisitor(void *context, const Program *program);

// Visits each program of the project: one for each `main`, and then a library of what none of them
// uses. Counts the statistics `files`, `lines`, `functions` and `unknownInstructions`, and with a
// cache `cacheHits` and `cacheMisses`. Fails if no file at all could be read.
bool front_visit_programs(const Project *project, const FrontOptions *options,
                          ProgramVisitor *visit, void *context, Report *report, Error *error);
// The same, but links all units into one program, which lives as long as the report's arena.
bool front_load(const Project *project, const FrontOptions *options, Program *program,
                Report *report, Error *error);
