#include "jobs/record.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/program.h"
#include "core/out_dir.h"

static void print_alarm(const Finding *alarm) {
    Arena *arena = arena_create();
    Report report = {arena};
    const Location *other = &vec_last(&alarm->sides).at;
    report_notice(&report, NOTICE_WARNING, &alarm->sides.items[0].at,
                  "%s; the other side is at %s [%s, candidate]", alarm->message,
                  location_brief(arena, other), rule_info(alarm->rule)->id);
    print_notices(&report);
    arena_destroy(arena);
}

Status command_record(Context *context) {
    const Options *options = &context->options;
    RunOptions run = program_run_options(context);
    Target target;
    if (!program_load_suppressions(context) || !program_target(context, &target)) {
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
    if (!path || !job_record(&target, &(RecordOptions){run, options->seed, path, print_alarm},
                             &context->report, &context->error)) {
        return command_fail(context);
    }
    command_print_notices(context);
    return STATUS_NOTHING_FOUND;
}
