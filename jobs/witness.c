#include "jobs/witness.h"

#include "base/path.h"
#include "witness/trace/trace_file.h"

enum {
    DEFAULT_TIMEOUT = 120
};

static bool open_program(const Target *target, const RunOptions *options, Launcher *launcher,
                         Report *report) {
    Error error;
    if (dynamic_open(report->arena, target, options, DEFAULT_TIMEOUT, launcher, &error)) {
        return true;
    }
    report_notice(report, NOTICE_WARNING, NULL,
                  "the program is not at hand, so nothing is replayed: %s", error.message);
    return false;
}

bool job_witness(const char *path, const RunOptions *options, bool replays, Report *report,
                 Error *error) {
    Trace trace;
    Target target;
    progress_update(options->progress, "reading %s", path);
    if (!trace_load(report->arena, path, &trace, &target, error)) {
        return false;
    }
    dynamic_judge_run(report, &trace, true);
    Launcher opened;
    Launcher *launcher =
        replays && open_program(&target, options, &opened, report) ? &opened : NULL;
    if (launcher) {
        launcher->start_time = trace.header.start_time;
    }
    AccessIndex accesses = dynamic_index(report->arena, &target, launcher, options);
    Prover prover = dynamic_prover(report, launcher, &accesses, options);
    bool done = prover_search(&prover, &trace, error) && dynamic_finish(&prover, options, error);
    if (launcher) {
        launcher_close(launcher);
    }
    return done;
}
