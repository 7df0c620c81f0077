#include "jobs/confirm.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "jobs/check.h"
#include "mc/explore/search.h"

enum {
    DEFAULT_TIMEOUT = 20,
    SEEDS_FOR_EACH = 1000, // How far apart the runs of two values of --seed are.
    // A run with more accesses than this is costly enough to repeat only for a reason.
    CHEAP_ACCESSES = 2000000,
    CHEAP_EVENTS = 50000,
    FEWEST_RUNS = 3,
    MOST_TIMEOUTS = 2,
    MOST_AMBUSHES = 20,
    // The budget of the search that follows, for a cheap program and for a costly one.
    EXPLORED_RUNS = 2000,
    EXPLORED_WORK = 400000,
    DIRECTED_RUNS = 12,
    EXPLORED_SECONDS = 10,
};

typedef struct {
    const ConfirmOptions *options;
    Report *report;
    Launcher launcher;
    AccessIndex accesses;
    Prover prover;
    Interner reached; // Lines, by line_key.
    unsigned runs;
    uint64_t explored;
    bool is_cheap, has_threads;
} Confirmation;

static const char *line_key(Arena *arena, const char *file, uint32_t line) {
    return arena_printf(arena, "%u:%s", line, file);
}

static void note_reached(Confirmation *job, Arena *scratch, const Trace *trace) {
    vec_each(site, &trace->sites) {
        vec_each(frame, &site->frames) {
            intern_string(job->report->arena, &job->reached,
                          line_key(scratch, frame->at.file, frame->at.line));
        }
    }
}

// The first of its lines on which a run did something, or an unknown location.
static Location reached_line(const Confirmation *job, const Location *at) {
    for (uint32_t line = at->line; at->file && (line == at->line || line <= at->end_line); line++) {
        const char *key = line_key(job->report->arena, at->file, line);
        uint32_t id = 0;
        if (interner_find(&job->reached, key, strlen(key), &id)) {
            return (Location){at->file, line};
        }
    }
    return (Location){0};
}

static bool is_reached(const Confirmation *job, const Finding *finding) {
    vec_each(side, &finding->sides) {
        if (!reached_line(job, &side->at).file) {
            return false;
        }
    }
    return true;
}

static bool is_open(const Finding *finding) {
    return finding->evidence != EVIDENCE_CONFIRMED && finding->confidence != CONFIDENCE_LOW;
}

static bool has_open_findings(const Report *report) {
    vec_each(finding, &report->findings) {
        if (is_open(finding)) {
            return true;
        }
    }
    return false;
}

// The program compiles, so it can be run whatever the static analysis makes of it.
static void check_sources(Confirmation *job, const Project *project) {
    const RunOptions *run = &job->options->run;
    Error error;
    if (!job_check(project, &(CheckOptions){run->workers, run->progress, run->cache_dir},
                   job->report, &job->accesses, &error)) {
        report_notice(job->report, NOTICE_SKIPPED, NULL, "no static analysis was done: %s",
                      error.message);
    }
}

static bool wants_another_run(const Confirmation *job) {
    if (job->runs >= job->options->runs || !job->has_threads ||
        job->launcher.timeout_count >= MOST_TIMEOUTS) {
        return false;
    }
    bool has_sources = job->launcher.target.project.units.count > 0;
    return job->is_cheap || has_open_findings(job->report) ||
           (!has_sources && job->runs < FEWEST_RUNS);
}

static bool record_and_search(Confirmation *job, Error *error) {
    const ConfirmOptions *options = job->options;
    progress_update(options->run.progress, "recording run %u", job->runs + 1);
    Arena *scratch = arena_create();
    Launch launch = {.seed = options->seed * SEEDS_FOR_EACH + job->runs};
    Trace trace;
    bool done = launch_run(&job->launcher, &launch, scratch, &trace, NULL, error);
    if (done && job->runs == 0) {
        job->has_threads = trace.threads.count > 1;
        job->is_cheap = target_is_built_by_heddle(&job->launcher.target) &&
                        trace.header.access_count < CHEAP_ACCESSES &&
                        trace.events.count < CHEAP_EVENTS && trace.end != PROCESS_TIMED_OUT;
        if (!job->launcher.target.project.units.count) {
            job->accesses = dynamic_index(job->report->arena, &job->launcher.target, &job->launcher,
                                          &options->run);
        }
    }
    if (done && (job->runs == 0 || trace.end == PROCESS_TIMED_OUT)) {
        // Sources in which static analysis sees only the main thread have nothing to find.
        dynamic_judge_run(job->report, &trace, report_statistic(job->report, "threads") != 1);
    }
    if (done) {
        job->runs++;
        note_reached(job, scratch, &trace);
        done = prover_search(&job->prover, &trace, error);
    }
    arena_destroy(scratch);
    return done;
}

// No trace could be reordered into these races, perhaps because the way to one side depends on the
// order. So each thread that comes to a side is held there, in case another comes to the other.
static bool lay_ambushes(Confirmation *job, Error *error) {
    unsigned laid = 0;
    for (uint32_t i = 0; i < job->report->findings.count && laid < MOST_AMBUSHES; i++) {
        const Finding *finding = &job->report->findings.items[i];
        if (!is_open(finding) || finding->rule != RULE_DATA_RACE || !is_reached(job, finding) ||
            job->launcher.timeout_count >= MOST_TIMEOUTS) {
            continue;
        }
        progress_update(job->options->run.progress, "steering at %s", finding->subject);
        Launch launch = {.watched = {reached_line(job, &finding->sides.items[0].at),
                                     reached_line(job, &vec_last(&finding->sides).at)}};
        laid++;
        if (!prover_try(&job->prover, &launch, error)) {
            return false;
        }
    }
    return true;
}

// A cheap program gets every strategy. A costly one gets a few runs, aimed at what is unproved.
static bool explore_the_rest(Confirmation *job, Error *error) {
    if ((!job->is_cheap && !has_open_findings(job->report)) || job->launcher.timeout_count) {
        return true;
    }
    bool is_own_build = target_is_built_by_heddle(&job->launcher.target);
    ExploreOptions options = {
        job->is_cheap ? NULL : &strategies[STRATEGY_DIRECTED],
        job->is_cheap ? EXPLORED_RUNS : DIRECTED_RUNS,
        job->options->seed,
        job->is_cheap ? EXPLORED_WORK : 0,
        job->is_cheap ? EXPLORED_SECONDS : job->launcher.timeout,
        .is_time_a_budget = true,
        .bounds = {.timeouts = is_own_build ? DYNAMIC_TIMEOUTS : 0, .wake_ups = 1},
        .is_for_candidates = true,
    };
    Exploration result;
    if (!explore(&job->prover, &options, &result, error)) {
        return false;
    }
    interrupt_deliver();
    job->explored = result.tally.runs;
    report_count(job->report, "schedules", job->explored);
    vec_each(line, &result.reached) {
        if (line->file) {
            intern_string(job->report->arena, &job->reached,
                          line_key(job->report->arena, line->file, line->line));
        }
    }
    return true;
}

static void explain_leftovers(Confirmation *job) {
    vec_each(finding, &job->report->findings) {
        if (finding->evidence != EVIDENCE_CONFIRMED) {
            finding->attempt = finding->evidence == EVIDENCE_PREDICTED || is_reached(job, finding)
                                   ? ATTEMPT_NOT_REPRODUCED
                                   : ATTEMPT_NOT_REACHED;
        }
    }
    if (job->has_threads) {
        report_notice(
            job->report, NOTICE_NOTE, NULL,
            "searched the reorderings of %s%s; code that none of them reached is unproved",
            counted(job->report->arena, job->runs, "recorded run"),
            job->explored ? arena_printf(job->report->arena, ", and explored %s",
                                         counted(job->report->arena, job->explored, "schedule"))
                          : "");
    }
}

bool job_confirm(const Target *target, const ConfirmOptions *options, Report *report,
                 Error *error) {
    Confirmation job = {options, report};
    if (!dynamic_open(report->arena, target, &options->run, DEFAULT_TIMEOUT, &job.launcher,
                      error)) {
        return false;
    }
    if (target->project.units.count) {
        check_sources(&job, &target->project);
    }
    job.prover = dynamic_prover(report, &job.launcher, &job.accesses, &options->run);
    bool done = record_and_search(&job, error);
    while (done && wants_another_run(&job)) {
        done = record_and_search(&job, error);
    }
    done = done &&
           (!job.has_threads || (lay_ambushes(&job, error) && explore_the_rest(&job, error))) &&
           dynamic_finish(&job.prover, &options->run, error);
    if (done) {
        explain_leftovers(&job);
    }
    launcher_close(&job.launcher);
    return done;
}
