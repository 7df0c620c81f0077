#include "jobs/record.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/words.h"
#include "witness/trace/trace_file.h"

static void tell_outcome(Report *report, const Trace *trace, const char *path) {
    Arena *arena = report->arena;
    if (trace->header.gaps & GAP_LIMIT) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "the trace reached its limit of %d MB, and lacks the rest of the run",
                      WIRE_RECORD_LIMIT >> 20);
    }
    report_notice(report, NOTICE_NOTE, NULL,
                  "the program %s after %s in %s; next: heddle witness %s",
                  trace_describe_end(arena, trace), counted(arena, trace->events.count, "event"),
                  counted(arena, trace->threads.count, "thread"), word_quote(arena, path));
}

bool job_record(const Target *target, const RunOptions *options, uint64_t seed, const char *path,
                Report *report, Error *error) {
    Launcher launcher;
    if (!dynamic_open(report->arena, target, options, 0, &launcher, error)) {
        return false;
    }
    progress_clear(options->progress);
    Launch launch = {.seed = seed,
                     .shows_output = true,
                     .inherits_input = !target->input,
                     .outlives_interrupt = true};
    Trace trace;
    FileContents recorded;
    interrupt_hold();
    bool done = launch_run(&launcher, &launch, report->arena, &trace, &recorded, error) &&
                trace_save(&trace, recorded, &launcher.target, path, error);
    interrupt_release();
    if (done) {
        dynamic_judge_strays(report, &launcher);
        tell_outcome(report, &trace, path);
    }
    launcher_close(&launcher);
    return done;
}
