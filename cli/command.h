// What the commands share: their context, and how a job's report becomes output and a status.
#pragma once

#include "base/progress.h"
#include "cli/options.h"

typedef enum {
    STATUS_NOTHING_FOUND = 0,
    STATUS_FINDINGS = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_NOT_DONE = 3,
} Status;

typedef struct {
    Options options;
    Progress *progress;
    Report report;
    Error error;
    bool prints_own_text; // In place of the report's.
} Context;

// Prints the report's notices and the context's error.
Status command_fail(Context *context);
void print_notices(const Report *report);
void command_print_notices(Context *context);
// The end of a command whose whole output is one text.
Status command_print(Context *context, const char *text);
// Writes the report in every form asked for. Findings of `fail_on` or stronger evidence make the
// status 1, unless the user chose another threshold.
Status command_report(Context *context, Evidence fail_on);

// Fails if an output would replace one of the user's inputs, and reads the earlier runs.
bool command_prepare_outputs(Context *context);

Status command_check(Context *context);
Status command_confirm(Context *context);
Status command_fix(Context *context);
Status command_verify(Context *context);
Status command_explore(Context *context);
Status command_extract(Context *context);
Status command_cc(Context *context);
Status command_cxx(Context *context);
Status command_record(Context *context);
Status command_witness(Context *context);
Status command_replay(Context *context);
Status command_convert(Context *context);
Status command_lsp(Context *context);
Status command_explain(Context *context);
Status command_upload(Context *context);
Status command_doctor(Context *context);
Status command_man(Context *context);
Status command_completion(Context *context);
