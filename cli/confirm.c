#include "jobs/confirm.h"

#include "cli/program.h"

enum {
    DEFAULT_RUNS = 12
};

Status command_confirm(Context *context) {
    ConfirmOptions confirm = {program_run_options(context),
                              context->options.runs ? context->options.runs : DEFAULT_RUNS,
                              context->options.seed};
    Target target;
    if (!program_load_suppressions(context) || !program_target(context, &target) ||
        !job_confirm(&target, &confirm, &context->report, &context->error)) {
        return command_fail(context);
    }
    return command_report(context, EVIDENCE_CONFIRMED);
}
