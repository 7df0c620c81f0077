#include "jobs/check.h"

#include "cli/command.h"

Status command_check(Context *context) {
    const Options *options = &context->options;
    CheckOptions check = {
        .workers = options->workers,
        .progress = context->progress,
        .cache_dir = options->no_cache ? NULL : options->out.folder,
        .dump = options->out.dump,
        .dump_stream = stdout,
        .infers_guards = options->out.infer_guards,
        .lists_idle_suppressions = !options->out.infer_guards,
    };
    Project project;
    if (!project_load(&options->sources, &project, &context->report, &context->error) ||
        !job_check(&project, &check, &context->report, NULL, &context->error)) {
        return command_fail(context);
    }
    // The stream does not keep the cause of an earlier failure, and `errno` has moved on.
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&context->error, "standard output: cannot write the dump");
        return command_fail(context);
    }
    return command_report(context, EVIDENCE_CANDIDATE);
}
