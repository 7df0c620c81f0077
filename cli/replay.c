#include "jobs/replay.h"

#include "cli/program.h"

Status command_replay(Context *context) {
    const Options *options = &context->options;
    if (options->sources.paths.count != 1) {
        error_set(&context->error, "name one schedule; `heddle confirm` writes those");
        return command_fail(context);
    }
    ReplayOptions replay = {program_run_options(context), .is_strict = options->strict,
                            options->debugs};
    if (!job_replay(options->sources.paths.items[0], &replay, &context->report, &context->error)) {
        return command_fail(context);
    }
    return command_report(context, EVIDENCE_CANDIDATE);
}
