#include "cli/command.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/utf8.h"
#include "core/out_dir.h"
#include "core/project/database.h"
#include "sarif/graph/picture.h"
#include "sarif/sarif.h"
#include "sarif/text/text_report.h"

static bool takes_colour(int descriptor) {
    const char *no_colour = getenv("NO_COLOR");
    return isatty(descriptor) && !(no_colour && no_colour[0]) &&
           !same_string(getenv("TERM"), "dumb");
}

void command_print_notices(Context *context) {
    progress_clear(context->progress);
    fputs(text_render_notices(context->report.arena, &context->report, takes_colour(STDERR_FILENO)),
          stderr);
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

static bool check_output(Context *context, const char *path) {
    Arena *arena = context->options.arena;
    if (!path || ends_with(path, "/")) {
        return true;
    }
    bool is_input = is_c_file_name(path) || ends_with(path, ".h");
    const char *resolved = path_resolve(arena, path);
    const StringVec *inputs[] = {&context->options.sources.paths, &context->options.command};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        vec_each(input, inputs[i]) {
            is_input |= same_string(resolved, path_resolve(arena, *input));
        }
    }
    if (is_input && file_exists(path) && !file_is_directory(path)) {
        return fail(&context->error, "%s: heddle will not write its output over this file", path);
    }
    return true;
}

bool command_check_outputs(Context *context) {
    const Options *options = &context->options;
    return !options->out.folder ||
           (out_dir_check(options->out.folder, &context->error) &&
            check_output(context, options->out.sarif) && check_output(context, options->out.path) &&
            check_output(context, options->out.dump_smt));
}

static size_t drop_doubtful(FindingVec *findings) {
    uint32_t kept = 0;
    vec_each(finding, findings) {
        if (finding->confidence != CONFIDENCE_LOW) {
            findings->items[kept++] = *finding;
        }
    }
    size_t dropped = findings->count - kept;
    findings->count = kept;
    return dropped;
}

// Interleavings are always drawn, beside their schedules; other graphs only on request.
static bool write_pictures(Context *context) {
    const Options *options = &context->options;
    const char *folder = options->out.graphs;
    if (!folder) {
        context->report.graphs.count = 0;
        folder = path_join(options->arena, options->out.folder, "graphs");
    }
    return pictures_write(&context->report, folder, &context->error);
}

static bool write_findings(Context *context, size_t hidden) {
    const Options *options = &context->options;
    Arena *arena = options->arena;
    const Report *report = &context->report;
    const char *sarif = options->out.sarif || options->out.format == FORMAT_SARIF
                            ? sarif_render(arena, report)
                            : "";
    const char *output = sarif;
    if (options->out.format == FORMAT_TEXT) {
        output = arena_printf(
            arena, "%s%s%s", text_render_findings(arena, report, takes_colour(STDOUT_FILENO)),
            text_render_summary(arena, report, hidden),
            report->verdict ? arena_printf(arena, "%s\n", utf8_printable(arena, report->verdict))
                            : "");
    }
    bool printed =
        options->out.dump || options->out.infer_guards ||
        file_write_all(STDOUT_FILENO, "standard output", output, strlen(output), &context->error);
    return (!options->out.sarif ||
            file_write(options->out.sarif, sarif, strlen(sarif), &context->error)) &&
           printed;
}

Status command_report(Context *context, Evidence fail_on) {
    Report *report = &context->report;
    interrupt_deliver();
    size_t hidden = context->options.out.all ? 0 : drop_doubtful(&report->findings);
    findings_sort(&report->findings);
    // The findings took time to make, so they are printed even if a picture can't be written.
    bool drawn = write_pictures(context);
    command_print_notices(context);
    if (report->verdict) {
        report_notice(report, NOTICE_NOTE, NULL, "%s", report->verdict); // For SARIF.
    }
    if (!write_findings(context, hidden) || !drawn) {
        return print_error(context);
    }
    fail_on = context->options.out.has_fail_on ? context->options.out.fail_on : fail_on;
    if (report->findings.count && report->findings.items[0].evidence >= fail_on) {
        return STATUS_FINDINGS;
    }
    return report_is_complete(report) ? STATUS_NOTHING_FOUND : STATUS_NOT_DONE;
}
