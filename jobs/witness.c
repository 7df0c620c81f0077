#include "jobs/witness.h"

#include "base/path.h"
#include "jobs/judge.h"
#include "witness/trace/trace_file.h"

enum {
    DEFAULT_TIMEOUT = 300,
    MOST_STEERED_RUNS = 4,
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

static bool steer(Prover *prover, uint32_t process_count, Error *error) {
    bool done = true;
    bool has_leads = true;
    for (unsigned run = 0; done && has_leads && run < MOST_STEERED_RUNS; run++) {
        Arena *arena = arena_create();
        Launch launch = dynamic_steer(prover, arena, run % 2 ? run : 0, process_count);
        Recording recording = {0};
        has_leads = launch.posts.count > 0;
        done = !has_leads || (launch_record(prover->launcher, &launch, arena, &recording, error) &&
                              dynamic_take_faults(prover, &launch, &recording, error));
        recording_close(&recording);
        arena_destroy(arena);
    }
    return done;
}

bool job_witness(const char *path, const RunOptions *options, bool replays, Report *report,
                 Error *error) {
    Recording recording;
    Target target;
    progress_update(options->progress, "reading %s", path);
    if (!recording_load(report->arena, path, &recording, &target, error) ||
        !judge_recording(report, &recording, true, error)) {
        return false;
    }
    const WireHeader *header = &recording.processes.items[0].header;
    Launcher opened;
    Launcher *launcher =
        replays && open_program(&target, options, &opened, report) ? &opened : NULL;
    if (launcher) {
        launcher->start_time = header->start_time;
        launcher->longest_run = recording.seconds;
    }
    Symbols *symbols = symbols_create(report->arena);
    AccessIndex accesses = dynamic_index(report->arena, &target, symbols, options);
    Prover prover = dynamic_prover(report, launcher, &accesses, options);
    prover.predicts_harm = true;
    prover.symbols = symbols;
    bool done = dynamic_search(&prover, &(Launch){.seed = header->seed}, &recording, error) &&
                (!launcher || steer(&prover, recording.processes.count, error)) &&
                dynamic_finish(&prover, options, error);
    if (prover.observations.refined_lines.count) {
        report_notice(report, NOTICE_WARNING, prover.observations.refined_lines.items,
                      "this busy line was followed only page by page until another thread came to "
                      "its memory, so its earlier accesses went uncompared; `heddle confirm` would "
                      "record again");
    }
    symbols_close(symbols);
    if (launcher) {
        launcher_close(launcher);
    }
    return done;
}
