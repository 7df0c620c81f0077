#include "jobs/report.h"

#include "cli/command.h"

Status command_convert(Context *context) {
    Options *options = &context->options;
    Report *report = &context->report;
    if (!options->sources.paths.count) {
        error_set(&context->error,
                  "name at least one SARIF log, as in `heddle report heddle.sarif`");
        return command_fail(context);
    }
    if (!job_report(&options->sources.paths, report, &context->error)) {
        return command_fail(context);
    }
    if (options->out.all && report_statistic(report, STATISTIC_DOUBTFUL)) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "doubtful candidates are in a log only if its own run had --all");
    }
    // A conversion drops nothing and writes nothing unasked.
    options->out.all = true;
    options->out.folder = NULL;
    return command_report(context, EVIDENCE_CANDIDATE);
}
