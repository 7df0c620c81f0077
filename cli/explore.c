#include "jobs/explore.h"

#include "base/interrupt.h"
#include "cli/program.h"

static bool check_origin(Context *context) {
    const Options *options = &context->options;
    if (!options->explore.from) {
        return !options->explore.has_at || fail(&context->error, "--at goes with --from");
    }
    return (!options->sources.paths.count && !options->sources.database &&
            !options->command.count && !options->arguments.count && !options->input) ||
           fail(&context->error, "%s names its own program, so give no other with --from",
                options->explore.from);
}

Status command_explore(Context *context) {
    const Options *options = &context->options;
    ExploreJob job = {program_verify_options(context), options->explore, options->runs};
    Target target;
    bool has_target = !options->explore.from;
    if (!check_origin(context) || (has_target && !program_target(context, &target))) {
        return command_fail(context);
    }
    interrupt_defer();
    Status status =
        job_explore(has_target ? &target : NULL, &job, &context->report, &context->error)
            ? command_report(context, EVIDENCE_CANDIDATE)
            : command_fail(context);
    interrupt_resume();
    return status;
}
