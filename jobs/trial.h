// Trying edits on the real program, without touching the user's files.
#pragma once

#include "analyzer/repair/repair.h"
#include "jobs/confirm.h"

typedef struct {
    const Target *target;
    const ConfirmOptions *options;
    Workshop *workshop;
    const char *scratch; // The out dir of the edited programs.
    FindingVec known;    // All that any check finds in the program as it is.
    bool was_complete;   // `confirm` could do its whole job on that.
    bool was_strict;     // It compiles without suspect conversions.
} Trials;

typedef struct {
    const char *objection; // NULL if the edits pass.
    const char *checks;    // Those that ran, if they pass.
    FindingVec left;       // The known findings that are still there.
} Verdict;

// Runs the other checks on the program as it is. `report` holds what `confirm` found, and receives
// what else is confirmed.
bool trials_begin(Trials *trials, Report *report, Error *error);
// Whether the edits repair the finding, and break nothing. If they were made `for_another`, static
// analysis may still suspect its cause, so long as `verify` decides the program.
bool trial_run(const Trials *trials, const Finding *finding, const EditVec *edits, bool for_another,
               Verdict *verdict, Error *error);
// The files that the edits change.
OriginalVec originals_of(Workshop *workshop, const EditVec *edits);
