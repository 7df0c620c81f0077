// The C front end: from a project's files to one linked program.
//
// Invariant: whatever could not be read is named in a NOTICE_SKIPPED, and the rest is still
// lowered. The result does not depend on the number of workers.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/progress.h"
#include "core/project/project.h"

typedef struct {
    unsigned workers;
    Progress *progress;
} FrontOptions;

// The program lives as long as the report's arena. Counts the statistics `files`, `lines`,
// `functions` and `unknownInstructions`. Fails if no file at all could be read.
bool front_load(const Project *project, const FrontOptions *options, Program *program,
                Report *report, Error *error);
