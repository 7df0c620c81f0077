#include "jobs/confirm.h"

#include "cli/program.h"

Status command_confirm(Context *context) {
    ConfirmOptions confirm = program_confirm_options(context);
    Target target;
    if (!program_load_suppressions(context) || !program_target(context, &target) ||
        !job_confirm(&target, &confirm, &context->report, &context->error)) {
        return command_fail(context);
    }
    return command_report(context, EVIDENCE_CONFIRMED);
}
