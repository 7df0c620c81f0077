#include "jobs/suite/suite.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "base/text.h"
#include "jobs/suite/listing.h"

// It has no steps to search around, and its replay is several tries already.
static bool only_steers(const Schedule *schedule) {
    return schedule->posts.count && !schedule->steps.count;
}

static const char *tell_finding(Arena *arena, const Finding *finding) {
    const Location *at = &finding->sides.items[0].at;
    const char *place =
        at->file ? arena_printf(arena, "%s:%u: ", path_for_display(arena, at->file), at->line) : "";
    return arena_printf(arena, "%s%s [%s]", place, finding->message, rule_info(finding->rule)->id);
}

static const char *tell_other(Arena *arena, const Finding *finding) {
    return arena_printf(arena, "the search found another fault, which %s shows: %s",
                        finding->schedule, tell_finding(arena, finding));
}

static void judge_search(Arena *arena, const Schedule *schedule, const Report *replayed,
                         const Nearby *nearby, ScheduleTest *test) {
    const char *gap = report_is_complete(replayed) ? nearby->gap : report_first_skip(replayed);
    test->finding = nearby->same;
    if (nearby->same) {
        test->outcome = TEST_MASKED;
        test->reason =
            arena_printf(arena, "the schedule no longer shows the fault, but %s does\n%s",
                         nearby->same->schedule, tell_finding(arena, nearby->same));
    } else if (gap) {
        test->outcome = TEST_UNDECIDED;
        test->reason = gap;
    } else {
        test->outcome = TEST_REPAIRED;
        test->reason = arena_printf(arena, "the %s was not found again\n%s",
                                    rule_info(schedule->rule)->id, nearby->extent);
    }
}

static void judge_replay(const Schedule *schedule, const SuiteOptions *options,
                         const Report *replayed, ScheduleTest *test, Report *report) {
    Arena *arena = report->arena;
    if (replayed->findings.count) {
        test->finding = &replayed->findings.items[0];
        test->outcome =
            is_fault_of(arena, schedule, test->finding) ? TEST_STILL_FAILS : TEST_FAILS_OTHERWISE;
        test->reason = tell_finding(arena, test->finding);
        return;
    }
    Nearby nearby = {0};
    if (only_steers(schedule)) {
        nearby.extent =
            arena_printf(arena, "Steered %s at its lines. Others may hold more.",
                         counted(arena, report_statistic(replayed, "schedules"), "run"));
    } else {
        nearby = nearby_search(arena, test->path, schedule, &options->nearby);
    }
    judge_search(arena, schedule, replayed, &nearby, test);
    vec_each(other, &nearby.others) {
        vec_push(arena, &test->remarks, tell_other(arena, other));
        report_notice(report, NOTICE_WARNING, NULL, "%s: %s", test->path, vec_last(&test->remarks));
    }
}

static ScheduleTest run_test(const char *path, const SuiteOptions *options, Report *report) {
    Arena *arena = report->arena;
    ScheduleTest test = {path, TEST_NOT_RUN};
    Report replayed = {arena};
    Schedule schedule;
    Error error;
    bool has_run = schedule_read(arena, path, &schedule, &error) &&
                   job_replay(path, &options->replay, &replayed, &error);
    interrupt_deliver();
    vec_each(notice, &replayed.notices) {
        vec_push(arena, &test.remarks, notice->message);
    }
    if (has_run) {
        judge_replay(&schedule, options, &replayed, &test, report);
    } else {
        const char *prefix = arena_printf(arena, "%s:", path);
        const char *rest =
            error.message + (starts_with(error.message, prefix) ? strlen(prefix) : 0);
        test.reason =
            arena_printf(arena, "%s%s", rest > error.message && *rest != ' ' ? "line " : "",
                         rest + (*rest == ' '));
    }
    return test;
}

bool job_suite(const StringVec *operands, const SuiteOptions *options, Report *report,
               Error *error) {
    StringVec paths = {0};
    if (!suite_list(report->arena, operands, options->replay.run.out_dir, &paths, error)) {
        return false;
    }
    vec_each(path, &paths) {
        ScheduleTest test = run_test(*path, options, report);
        vec_push(report->arena, &report->tests, test);
        if (test.finding) {
            vec_push(report->arena, &report->findings, *test.finding);
        } else if (test.outcome != TEST_REPAIRED) {
            report_notice(report, NOTICE_SKIPPED, NULL, "%s: %s", *path, test.reason);
        }
    }
    return true;
}

bool job_replay_and_search(const char *path, const SuiteOptions *options, Report *report,
                           Error *error) {
    Arena *arena = report->arena;
    Schedule schedule;
    if (!job_replay(path, &options->replay, report, error) ||
        !schedule_read(arena, path, &schedule, error)) {
        return false;
    }
    interrupt_deliver();
    if (report->findings.count || !report_is_complete(report) || only_steers(&schedule)) {
        return true;
    }
    Nearby nearby = nearby_search(arena, path, &schedule, &options->nearby);
    ScheduleTest test = {path};
    judge_search(arena, &schedule, report, &nearby, &test);
    report_notice(report, test.outcome == TEST_REPAIRED ? NOTICE_NOTE : NOTICE_WARNING, NULL,
                  "%s: %s", test_outcome_name(test.outcome), test.reason);
    vec_each(other, &nearby.others) {
        report_notice(report, NOTICE_WARNING, NULL, "%s", tell_other(arena, other));
    }
    if (test.finding) {
        vec_push(arena, &report->findings, *test.finding);
    }
    return true;
}
