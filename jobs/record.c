#include "jobs/record.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/words.h"
#include "core/causes.h"
#include "jobs/judge.h"
#include "witness/replay/describe.h"
#include "witness/trace/trace_file.h"

typedef struct {
    const RecordOptions *options;
    Report *report;
    Launcher launcher;
    AccessIndex accesses;
    FindingVec alarms;
} Recorder;

static void take_alarm(void *context, const Trace *trace, const Meeting *meeting) {
    Recorder *recorder = context;
    Arena *arena = recorder->report->arena;
    Finding alarm = describe_meeting(
        &(Namer){arena, trace, &recorder->accesses, recorder->launcher.symbols}, meeting);
    if (!causes_find(&recorder->alarms, &alarm) && !report_suppresses(recorder->report, &alarm)) {
        vec_push(arena, &recorder->alarms, alarm);
        recorder->options->tell_alarm(&alarm);
    }
}

static bool tell_outcome(const Recorder *recorder, const Recording *recording, Error *error) {
    Report *report = recorder->report;
    Arena *arena = report->arena;
    uint64_t events = 0;
    uint64_t threads = 0;
    const char *ending = process_describe_end(arena, recording->end, recording->end_code);
    for (uint32_t i = 0; i < recording->processes.count; i++) {
        Trace trace;
        if (!recording_read(arena, recording, i, READ_OUTLINE, &trace, error)) {
            return false;
        }
        events += trace.event_count;
        threads += trace.threads.count;
        ending = recording->processes.count == 1 ? trace_describe_end(arena, &trace) : ending;
        if (trace.header.gaps & GAP_LIMIT) {
            report_notice(report, NOTICE_WARNING, NULL,
                          "a trace reached its limit, and lacks the rest of the run; use --sample, "
                          "or raise --max-trace");
        }
    }
    judge_losses(report, recording);
    if (recorder->options->run.has_detector) {
        report_notice(report, NOTICE_NOTE, NULL, "%s flagged %s",
                      detector_title(recorder->options->run.detector),
                      counted(arena, recorder->alarms.count, "possible race"));
    }
    report_notice(report, NOTICE_NOTE, NULL,
                  "the program %s after %s in %s%s; next: heddle witness %s", ending,
                  counted(arena, events, "event"), counted(arena, threads, "thread"),
                  recording->processes.count > 1
                      ? arena_printf(arena, " of %u processes", recording->processes.count)
                      : "",
                  word_quote(arena, recorder->options->path));
    return true;
}

bool job_record(const Target *target, const RecordOptions *options, Report *report, Error *error) {
    Recorder recorder = {options, report};
    Launcher *launcher = &recorder.launcher;
    if (!dynamic_open(report->arena, target, &options->run, 0, launcher, error)) {
        return false;
    }
    LiveListener listener = {options->run.detector, take_alarm, &recorder};
    if (options->run.has_detector) {
        recorder.accesses = dynamic_index(report->arena, target, launcher->symbols, &options->run);
    }
    progress_clear(options->run.progress);
    Launch launch = {.listener = options->run.has_detector ? &listener : NULL,
                     .seed = options->seed,
                     .shows_output = true,
                     .inherits_input = !target->input,
                     .outlives_interrupt = true};
    Recording recording;
    interrupt_hold();
    bool done = launch_record(launcher, &launch, report->arena, &recording, error) &&
                launcher_learn_recording(launcher, &recording, error) &&
                recording_save(&recording, &launcher->target, options->path, error);
    interrupt_release();
    done = done && tell_outcome(&recorder, &recording, error);
    recording_close(&recording);
    launcher_close(launcher);
    return done;
}
