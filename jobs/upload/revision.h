// Which commit was analysed, and under which ref GitHub is to file the results.
#pragma once

#include "jobs/upload/upload.h"

typedef struct {
    const char *commit; // In full.
    const char *ref;    // Below refs/heads, refs/tags or refs/pull.
} Revision;

// `remote` is git's name for the repository, or NULL. Warns where the checkout is not the commit.
bool revision_find(const UploadRequest *request, const char *remote, Report *report,
                   Revision *revision, Error *error);
