#include "cli/command.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/utf8.h"
#include "core/line_marks.h"
#include "core/out_dir.h"
#include "core/project/database.h"
#include "sarif/graph/changes.h"
#include "sarif/graph/earlier.h"
#include "sarif/graph/picture.h"
#include "sarif/html/html.h"
#include "sarif/markdown/markdown.h"
#include "sarif/sarif.h"
#include "sarif/suite/suite.h"
#include "sarif/summary.h"
#include "sarif/text/text_report.h"

static bool takes_colour(int descriptor) {
    return isatty(descriptor) && !environment_value("NO_COLOR") &&
           !same_string(getenv("TERM"), "dumb");
}

void print_notices(const Report *report) {
    fputs(text_render_notices(report->arena, report, takes_colour(STDERR_FILENO)), stderr);
}

void command_print_notices(Context *context) {
    progress_clear(context->progress);
    print_notices(&context->report);
    interrupt_deliver();
}

static Status print_error(Context *context) {
    fprintf(stderr, "heddle: error: %s\n",
            utf8_printable(context->report.arena, context->error.message));
    return STATUS_BAD_INPUT;
}

Status command_fail(Context *context) {
    command_print_notices(context);
    return print_error(context);
}

static bool write_output(Context *context, const char *text) {
    return file_write_all(STDOUT_FILENO, "standard output", text, strlen(text), &context->error);
}

Status command_print(Context *context, const char *text) {
    return write_output(context, text) ? STATUS_NOTHING_FOUND : command_fail(context);
}

static bool is_input(const Options *options, const char *path) {
    Arena *arena = options->arena;
    StringVec inputs = {0};
    vec_append(arena, &inputs, &options->sources.paths);
    vec_append(arena, &inputs, &options->command);
    const char *const named[] = {options->sources.database,  options->input,
                                 options->suppressions,      options->explore.from,
                                 options->out.baseline_path, options->out.earlier_graphs_path};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        vec_push(arena, &inputs, named[i]);
    }
    const char *resolved = path_resolve(arena, path);
    vec_each(input, &inputs) {
        if (*input && same_string(resolved, path_resolve(arena, *input))) {
            return true;
        }
    }
    // These are read without being named.
    const char *name = path_base_name(resolved);
    return is_c_file_name(path) || ends_with(path, ".h") || same_string(name, DATABASE_NAME) ||
           same_string(name, "heddle.json");
}

static bool check_output(Context *context, const char *path) {
    if (path && file_exists(path) && !file_is_directory(path) &&
        is_input(&context->options, path)) {
        return fail(&context->error, "%s: heddle will not write its output over this file", path);
    }
    return true;
}

// What a job is compared with is read first, so that a mistake in it does not waste the job.
static bool read_earlier_runs(OutputOptions *out, Arena *arena, Error *error) {
    if (out->baseline_path) {
        out->baseline = baseline_load(arena, out->baseline_path, error);
    }
    return (!out->baseline_path || out->baseline) &&
           (!out->earlier_graphs_path ||
            earlier_graphs_read(arena, out->earlier_graphs_path, &out->earlier_graphs, error));
}

bool command_prepare_outputs(Context *context) {
    OutputOptions *out = &context->options.out;
    return out_dir_check(out->folder, &context->error) && check_output(context, out->sarif) &&
           check_output(context, out->path) && check_output(context, out->dump_smt) &&
           check_output(context, context->options.verify.pushdown.coverage) &&
           read_earlier_runs(out, context->options.arena, &context->error);
}

// Leaves the findings that are to be shown, strongest first.
static void select_findings(const OutputOptions *out, Report *report) {
    SourceText sources = {.arena = report->arena};
    line_marks_set(&sources, &report->findings);
    findings_sort(&report->findings);
    if (out->baseline) {
        baseline_filter(out->baseline, report, &sources);
    }
    if (!out->all) {
        report_filter(report, &(ReportFilter){.confidence = CONFIDENCE_MEDIUM}, STATISTIC_DOUBTFUL);
    }
    report_filter(report, &out->filter, STATISTIC_FILTERED);
    findings_sort(&report->findings);
    if (!report->findings.count && report_statistic(report, STATISTIC_TRIMMED)) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "findings that were trimmed from a log were not looked at");
    }
}

// Interleavings are drawn beside their schedules even unasked; other graphs only on request.
static bool write_pictures(Context *context) {
    const OutputOptions *out = &context->options.out;
    if (out->graphs) {
        return pictures_write(&context->report, out->graphs, true, &context->error);
    }
    return !out->folder || pictures_write(&context->report,
                                          path_join(context->options.arena, out->folder, "graphs"),
                                          false, &context->error);
}

static const char *render_text(Arena *arena, const Report *report) {
    return arena_printf(
        arena, "%s%s\n%s%s", text_render_findings(arena, report, takes_colour(STDOUT_FILENO)),
        summary_of_report(arena, report),
        report->verdict ? utf8_printable(arena, report->verdict) : "", report->verdict ? "\n" : "");
}

// Where GitHub shows the commit that a workflow is running on; NULL outside a workflow.
static const char *address_of_sources(Arena *arena) {
    const char *server = environment_value("GITHUB_SERVER_URL");
    const char *repository = environment_value("GITHUB_REPOSITORY");
    const char *commit = environment_value("GITHUB_SHA");
    return server && repository && commit
               ? arena_printf(arena, "%s/%s/blob/%s/", server, repository, commit)
               : NULL;
}

// NULL on failure.
static const char *render(Context *context, const char *sarif) {
    Arena *arena = context->options.arena;
    switch (context->options.out.format) {
    case FORMAT_TEXT:
        return context->prints_own_text ? "" : render_text(arena, &context->report);
    case FORMAT_MARKDOWN:
        return markdown_render(arena, &context->report, address_of_sources(arena));
    case FORMAT_HTML:
        return html_render(arena, &context->report, &context->error);
    case FORMAT_TAP:
        return suite_render_tap(arena, &context->report.tests);
    case FORMAT_JUNIT:
        return suite_render_junit(arena, &context->report.tests);
    case FORMAT_SARIF:
        break;
    }
    return sarif;
}

static bool write_findings(Context *context) {
    const OutputOptions *out = &context->options.out;
    Arena *arena = context->options.arena;
    SarifLog log = {""};
    if (out->sarif || out->format == FORMAT_SARIF) {
        log = sarif_render(arena, &context->report, out->no_trim);
        fputs(text_render_notices(arena, &(Report){.notices = log.trims},
                                  takes_colour(STDERR_FILENO)),
              stderr);
    }
    size_t log_size = strlen(log.text);
    const char *output = out->dump || out->infer_guards ? "" : render(context, log.text);
    bool printed = output && write_output(context, output);
    return (!out->sarif || file_write(out->sarif, log.text, log_size, &context->error)) && printed;
}

Status command_report(Context *context, Evidence fail_on) {
    const OutputOptions *out = &context->options.out;
    Report *report = &context->report;
    interrupt_deliver();
    select_findings(out, report);
    if (out->earlier_graphs_path) {
        changes_mark(report, &out->earlier_graphs);
    }
    // The findings took time to make, so they are printed even if a picture can't be written.
    bool drawn = write_pictures(context);
    command_print_notices(context);
    if (!write_findings(context) || !drawn) {
        return print_error(context);
    }
    fail_on = out->has_fail_on ? out->fail_on : fail_on;
    if (report->findings.count && report->findings.items[0].evidence >= fail_on) {
        return STATUS_FINDINGS;
    }
    return report_is_complete(report) ? STATUS_NOTHING_FOUND : STATUS_NOT_DONE;
}
