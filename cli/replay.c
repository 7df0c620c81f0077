#include "cli/program.h"
#include "jobs/suite/suite.h"
#include "sarif/suite/suite.h"

static bool is_suite(const Options *options) {
    const StringVec *operands = &options->sources.paths;
    return operands->count > 1 || file_is_directory(operands->items[0]) ||
           options->out.format == FORMAT_TAP || options->out.format == FORMAT_JUNIT;
}

static bool replay(Context *context) {
    const Options *options = &context->options;
    const StringVec *operands = &options->sources.paths;
    Report *report = &context->report;
    Error *error = &context->error;
    if (!operands->count) {
        return fail(error, "name a schedule, or a folder of them; `heddle confirm` writes those");
    }
    SuiteOptions job = {{program_run_options(context), options->strict, options->debugs},
                        {program_verify_options(context), options->runs}};
    if (!is_suite(options)) {
        return options->strict || options->debugs
                   ? job_replay(operands->items[0], &job.replay, report, error)
                   : job_replay_and_search(operands->items[0], &job, report, error);
    }
    if (options->debugs) {
        return fail(error, "--gdb takes one schedule, and writes no TAP or JUnit");
    }
    if (!job_suite(operands, &job, report, error)) {
        return false;
    }
    report->verdict = suite_render_text(report->arena, &report->tests);
    return true;
}

Status command_replay(Context *context) {
    return replay(context) ? command_report(context, EVIDENCE_CANDIDATE) : command_fail(context);
}
