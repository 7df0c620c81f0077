#include "jobs/record.h"

#include <sys/stat.h>
#include <unistd.h>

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
    struct stat input;
    if (!target.input && fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) &&
        input.st_nlink && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) {
        target.input = path_resolve(options->arena, "/proc/self/fd/0"); // So a replay has it too.
    }
    const char *path = options->out.path;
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
