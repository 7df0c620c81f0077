#include "jobs/dynamic.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "core/project/compiler.h"
#include "jobs/check.h"

enum {
    LONGEST_QUOTED_OUTPUT = 400
};

bool dynamic_open(Arena *arena, const Target *target, const RunOptions *options,
                  double default_timeout, Launcher *launcher, Error *error) {
    progress_update(options->progress, "building");
    if (!launcher_open(arena, target, options->out_dir, options->workers, launcher, error)) {
        return false;
    }
    launcher->timeout = options->timeout > 0 ? options->timeout : default_timeout;
    return true;
}

AccessIndex dynamic_index(Arena *arena, const Target *target, const Launcher *launcher,
                          const RunOptions *options) {
    Project project = target->project;
    if (!project.units.count && launcher) {
        project = (Project){compiler_choose(NULL)};
        vec_each(binary, &launcher->binaries) {
            symbols_units(launcher->symbols, *binary, &project.units);
        }
    }
    AccessIndex accesses = {0};
    if (project.units.count) {
        progress_update(options->progress, "reading the sources");
        job_index_accesses(arena, &project, options->workers, options->cache_dir, &accesses);
    }
    return accesses;
}

Prover dynamic_prover(Report *report, Launcher *launcher, const AccessIndex *accesses,
                      const RunOptions *options) {
    return (Prover){report,
                    launcher,
                    accesses,
                    options->out_dir,
                    options->workers,
                    options->progress,
                    .dumps = options->dump_smt != NULL};
}

static bool write_queries(Arena *arena, const StringVec *queries, const char *path, Error *error) {
    if (!ends_with(path, "/") && !file_is_directory(path)) {
        const char *text = queries->count ? strings_join(arena, queries, "(reset)\n")
                                          : "; The trace left nothing to ask.\n";
        return file_write(path, text, strlen(text), error);
    }
    bool done = directory_create(path, error);
    for (uint32_t i = 0; done && i < queries->count; i++) {
        done = file_write(path_join(arena, path, arena_printf(arena, "query-%04u.smt2", i + 1)),
                          queries->items[i], strlen(queries->items[i]), error);
    }
    return done;
}

bool dynamic_finish(Prover *prover, const RunOptions *options, Error *error) {
    prover_finish(prover);
    if (prover->launcher) {
        dynamic_judge_strays(prover->report, prover->launcher);
    }
    return !options->dump_smt ||
           write_queries(prover->report->arena, &prover->queries, options->dump_smt, error);
}

static const char *quote_output(Arena *arena, const char *output) {
    size_t length = output ? strlen(output) : 0;
    while (length && output[length - 1] == '\n') {
        length--;
    }
    size_t skipped = length > LONGEST_QUOTED_OUTPUT ? length - LONGEST_QUOTED_OUTPUT : 0;
    return length ? arena_printf(arena, "; it printed:\n%.*s", (int)(length - skipped),
                                 output + skipped)
                  : "";
}

static bool has_lines(const Trace *trace) {
    vec_each(site, &trace->sites) {
        if (site->frames.count) {
            return true;
        }
    }
    return false;
}

void dynamic_judge_strays(Report *report, const Launcher *launcher) {
    if (launcher->stray_count) {
        report_notice(
            report, NOTICE_SKIPPED, NULL,
            "the program left processes running, which were ended and not analysed; if it "
            "is a daemon, keep it in the foreground");
    }
}

void dynamic_judge_run(Report *report, const Trace *trace, bool expects_threads) {
    Arena *arena = report->arena;
    bool succeeded = trace->end == PROCESS_EXITED && trace->end_code == 0;
    if (!trace->modules.count) {
        report_notice(
            report, NOTICE_SKIPPED, NULL,
            "the program was linked with `heddle cc`, but none of it was compiled with it, "
            "so no access is seen; clean it, and build it again");
    } else if (trace->sites.count > 1 && !has_lines(trace)) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the program has no debug information, so no race can be replayed; build it "
                      "again, and do not strip it");
    } else if (trace->end == PROCESS_TIMED_OUT || trace->end == PROCESS_INTERRUPTED) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the program %s, so only the start of its run was analysed%s",
                      trace_describe_end(arena, trace),
                      trace->end == PROCESS_TIMED_OUT ? "; give it less work, or raise --timeout"
                                                      : "");
    } else if (trace->threads.count < 2 && trace->fault.kind != FAULT_DEADLOCK) {
        report_notice(report, expects_threads || !succeeded ? NOTICE_SKIPPED : NOTICE_WARNING, NULL,
                      "the program %s without starting a thread, so its run shows nothing; "
                      "if it needs arguments, they go after `--`%s",
                      trace_describe_end(arena, trace), quote_output(arena, trace->output));
    } else if (!succeeded && !trace->fault.kind) {
        report_notice(report, NOTICE_NOTE, NULL, "the recorded run %s%s",
                      trace_describe_end(arena, trace), quote_output(arena, trace->output));
    }
}
