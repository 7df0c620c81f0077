// PROGRAM, as the commands that run one take it.
#pragma once

#include "cli/command.h"
#include "jobs/confirm.h"

// With --exec alone there are no sources; with neither, the project around the working directory.
bool program_target(Context *context, Target *target);
// Those of --suppressions, or else of $TSAN_OPTIONS.
bool program_load_suppressions(Context *context);
RunOptions program_run_options(const Context *context);
ConfirmOptions program_confirm_options(const Context *context);
VerifyOptions program_verify_options(const Context *context);
