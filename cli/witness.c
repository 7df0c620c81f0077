#include "jobs/witness.h"

#include "cli/program.h"

Status command_witness(Context *context) {
    const Options *options = &context->options;
    if (options->sources.paths.count != 1) {
        error_set(&context->error, "name one trace; `heddle record` writes those");
        return command_fail(context);
    }
    RunOptions run = program_run_options(context);
    if (!program_load_suppressions(context) ||
        !job_witness(options->sources.paths.items[0], &run, !options->no_replay, &context->report,
                     &context->error)) {
        return command_fail(context);
    }
    return command_report(context, EVIDENCE_CANDIDATE);
}
