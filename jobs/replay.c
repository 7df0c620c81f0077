#include "jobs/replay.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "jobs/judge.h"
#include "witness/replay/describe.h"

enum {
    DEFAULT_TIMEOUT = 300,
    STEERED_TRIES = 3,
    PATIENCE = 60, // In seconds, after which no further try begins.
};

static bool has_place(Arena *arena, const Launcher *launcher, const Frame *place) {
    FileContents source;
    Error unread;
    if (place->function && file_read(arena, place->at.file, &source, &unread) &&
        !memmem(source.data, source.size, place->function, strlen(place->function))) {
        return false;
    }
    vec_each(binary, &launcher->binaries) {
        if (symbols_has_file(launcher->symbols, *binary, place->at.file)) {
            return true;
        }
    }
    return false;
}

// A repair may remove one side of a fault, but a program with neither is another program.
static bool check_program(Arena *arena, const char *path, const Schedule *schedule,
                          const Launcher *launcher, Error *error) {
    const Frame *absent = NULL;
    vec_each(place, &schedule->places) {
        if (!place->at.file) {
            continue;
        }
        if (!has_place(arena, launcher, place)) {
            absent = place;
        } else if (!same_string(place->function, "main")) {
            return true;
        }
    }
    return !absent ||
           fail(error, "%s: the schedule is for another program: this one has no `%s` in %s", path,
                absent->function ? absent->function : "code",
                path_for_display(arena, absent->at.file));
}

static bool is_older(const char *path, const struct stat *other) {
    struct stat own;
    return stat(path, &own) == 0 && (own.st_mtim.tv_sec != other->st_mtim.tv_sec
                                         ? own.st_mtim.tv_sec < other->st_mtim.tv_sec
                                         : own.st_mtim.tv_nsec < other->st_mtim.tv_nsec);
}

// The steps follow the edited lines, so a binary that still has the old ones would only diverge.
static bool check_rebuilt(Arena *arena, const Schedule *schedule, const Launcher *launcher,
                          Error *error) {
    struct stat source;
    if (target_is_built_by_heddle(&launcher->target) || !schedule->edited_file ||
        stat(schedule->edited_file, &source) != 0) {
        return true;
    }
    vec_each(binary, &launcher->binaries) {
        if (symbols_has_file(launcher->symbols, *binary, schedule->edited_file) &&
            is_older(*binary, &source)) {
            return fail(error, "%s has changed since %s was built; build it again with `heddle cc`",
                        path_for_display(arena, schedule->edited_file),
                        path_for_display(arena, *binary));
        }
    }
    return true;
}

static void tell_divergence(Report *report, const Schedule *schedule, const Trace *trace,
                            bool is_strict) {
    if (trace->diverged_step >= schedule->steps.count) {
        return;
    }
    const ScheduleStep *step = &schedule->steps.items[trace->diverged_step];
    report_notice(report, is_strict ? NOTICE_SKIPPED : NOTICE_WARNING, &step->at,
                  "the run left the schedule at step %llu of %u, where %s; it %s",
                  (unsigned long long)trace->diverged_step + 1, schedule->steps.count,
                  trace_describe_divergence(report->arena, trace, step->thread),
                  trace->divergence == DIVERGED_NETWORK ? "was stopped there"
                                                        : "ran on under a fair default");
}

// The run has agreed with every mark, so the fault is the one that the schedule describes.
static void take_cycle(const char *path, const Schedule *schedule, Report *report) {
    Finding finding = {schedule->rule,
                       EVIDENCE_CONFIRMED,
                       .confidence = CONFIDENCE_HIGH,
                       .subject = schedule->subject ? schedule->subject : "",
                       .message = schedule->message ? schedule->message
                                                    : rule_info(schedule->rule)->summary,
                       .schedule = path};
    for (uint32_t i = 0; i == 0 || i < schedule->places.count; i++) {
        Frame place = i < schedule->places.count ? schedule->places.items[i] : (Frame){0};
        Side side = {place.at, schedule->rule == RULE_LTL ? ACTION_FAIL : ACTION_RETRY,
                     .thread = place.function ? place.function : "main"};
        vec_push(report->arena, &finding.sides, side);
    }
    vec_push(report->arena, &report->findings, finding);
}

static void take_fault(const char *path, const Schedule *schedule, const Namer *namer,
                       Report *report) {
    Finding finding = describe_fault(namer);
    finding.evidence = EVIDENCE_CONFIRMED;
    finding.confidence = CONFIDENCE_HIGH;
    finding.schedule = path;
    bool is_expected = false;
    vec_each(place, &schedule->places) {
        is_expected |= finding.rule == schedule->rule && finding_touches_line(&finding, &place->at);
    }
    if (is_expected && schedule->subject) {
        finding.subject = schedule->subject;
    } else if (finding.rule != schedule->rule) {
        report_notice(report, NOTICE_NOTE, NULL, "the schedule expects a fault of another rule, %s",
                      rule_info(schedule->rule)->id);
    }
    vec_push(report->arena, &report->findings, finding);
}

static void tell_outcome(const char *path, const Schedule *schedule, const ReplayOptions *options,
                         const Launcher *launcher, const Trace *trace, Report *report) {
    report_count(report, "schedules", launcher->run_count);
    report_count(report, "events", trace->event_count);
    if (trace->divergence) {
        tell_divergence(report, schedule, trace, options->is_strict);
    }
    if (trace->fault.kind == FAULT_CYCLE) {
        take_cycle(path, schedule, report);
    } else if (trace->fault.kind) {
        AccessIndex accesses =
            dynamic_index(report->arena, &launcher->target, launcher->symbols, &options->run);
        take_fault(path, schedule, &(Namer){report->arena, trace, &accesses, launcher->symbols},
                   report);
    } else if (trace->end == PROCESS_TIMED_OUT || trace_was_killed(trace) ||
               (trace->threads.count < 2 && !schedule->choices.count &&
                !schedule->target.network.is_modelled)) {
        judge_trace(report, trace, true);
    } else if (schedule->posts.count && trace->header.facts & FACT_BOUND &&
               !(trace->header.facts & FACT_SERVED)) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the program served no client, so the replay shows nothing");
    } else {
        report_notice(report, NOTICE_NOTE, NULL, "the expected %s did not happen; the program %s",
                      rule_info(schedule->rule)->id, trace_describe_end(report->arena, trace));
    }
}

// Steering leaves much to chance, so one run without the fault says little.
static bool run_until_fault(Launcher *launcher, const Launch *launch, Trace *trace, Error *error) {
    unsigned tries = launch->posts.count && !launch->is_debugged ? STEERED_TRIES : 1;
    double deadline = clock_seconds() + PATIENCE;
    bool done = true;
    do {
        done = launch_run(launcher, launch, launcher->arena, trace, error);
    } while (done && !trace->fault.kind && trace->end != PROCESS_TIMED_OUT && --tries &&
             clock_seconds() < deadline);
    return done;
}

bool job_replay(const char *path, const ReplayOptions *options, Report *report, Error *error) {
    Arena *arena = report->arena;
    Schedule schedule;
    if (!schedule_read(arena, path, &schedule, error)) {
        return false;
    }
    const Target *target = &schedule.target;
    const char *missing = target_missing_file(target);
    if (missing) {
        return fail(error, "%s: the schedule is for a program that is not here: %s does not exist",
                    path, path_for_display(arena, missing));
    }
    Launcher launcher;
    if (!dynamic_open(arena, target, &options->run, DEFAULT_TIMEOUT, &launcher, error)) {
        return false;
    }
    launcher.start_time = schedule.start_time;
    Launch launch = launch_of_schedule(&schedule);
    launch.shows_output = !options->is_quiet;
    launch.is_debugged = options->debugs;
    launch.debugged_function = schedule.places.count ? schedule.places.items[0].function : NULL;
    progress_clear(options->run.progress);
    Trace trace;
    bool done = check_program(arena, path, &schedule, &launcher, error) &&
                check_rebuilt(arena, &schedule, &launcher, error) &&
                run_until_fault(&launcher, &launch, &trace, error);
    if (done) {
        tell_outcome(path, &schedule, options, &launcher, &trace, report);
    }
    launcher_close(&launcher);
    return done;
}
