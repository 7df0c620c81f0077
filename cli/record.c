#include "jobs/record.h"

#include "base/path.h"
#include "cli/program.h"
#include "core/out_dir.h"

Status command_record(Context *context) {
    const Options *options = &context->options;
    RunOptions run = program_run_options(context);
    Target target;
    if (!program_target(context, &target)) {
        return command_fail(context);
    }
    const char *path = options->trace;
    if (!path) {
        const char *folder = out_dir_open(options->arena, run.out_dir, "traces", &context->error);
        path = folder ? path_join(options->arena, folder, "last.trace") : NULL;
    }
    if (!path ||
        !job_record(&target, &run, options->seed, path, &context->report, &context->error)) {
        return command_fail(context);
    }
    command_print_notices(context);
    return STATUS_NOTHING_FOUND;
}
