// `heddle fix`: confirm faults, and find repairs for them that pass every check.
#pragma once

#include "core/patch.h"
#include "jobs/confirm.h"

typedef struct {
    OriginalVec originals; // Of the files that are edited.
    EditVec edits;         // Those of all the patches.
} Repairs;

// Gives each confirmed finding a `patch`, or a `no_patch` that says why not. A patch was tried
// together with those that were found before it. No file of the user's is written.
bool job_fix(const Target *target, const ConfirmOptions *options, Report *report, Repairs *repairs,
             Error *error);
