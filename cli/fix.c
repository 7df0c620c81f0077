#include "jobs/fix.h"

#include <string.h>
#include <unistd.h>

#include "cli/program.h"
#include "sarif/text/patch_text.h"

Status command_fix(Context *context) {
    const Options *options = &context->options;
    Report *report = &context->report;
    ConfirmOptions confirm = program_confirm_options(context);
    Target target;
    Repairs repairs;
    if (options->command.count) {
        error_set(&context->error,
                  "`fix` must build each edit to check it, so it can't use --exec; "
                  "name the SOURCES, with a test's `main` if they are a library");
        return command_fail(context);
    }
    if (!program_target(context, &target) ||
        !job_fix(&target, &confirm, report, &repairs, &context->error)) {
        return command_fail(context);
    }
    // Excerpts and fingerprints are read from the files, so those change last.
    context->prints_own_text = true;
    Status status = command_report(context, EVIDENCE_CONFIRMED);
    bool is_applied =
        options->applies && status != STATUS_BAD_INPUT &&
        edits_save(report->arena, &repairs.originals, &repairs.edits, &context->error);
    const char *text =
        text_render_patches(report->arena, report, &repairs.originals, &repairs.edits, is_applied);
    report->notices.count = 0;
    if ((options->out.format == FORMAT_TEXT &&
         !file_write_all(STDOUT_FILENO, "standard output", text, strlen(text), &context->error)) ||
        (options->applies && !is_applied && status != STATUS_BAD_INPUT)) {
        return command_fail(context);
    }
    return status;
}
