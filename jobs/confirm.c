#include "jobs/confirm.h"

#include "base/interrupt.h"
#include "base/path.h"
#include "base/text.h"
#include "jobs/aiming.h"
#include "jobs/judge.h"
#include "mc/explore/search.h"

enum {
    DEFAULT_TIMEOUT = 20,
    COMMAND_TIMEOUT = 300, // For a command, which may well be a test suite.
    SEEDS_FOR_EACH = 1000, // How far apart the runs of two values of --seed are.
    // A run with more accesses than this is costly enough to repeat only for a reason.
    CHEAP_ACCESSES = 2000000,
    CHEAP_EVENTS = 50000,
    QUICK_SECONDS = 1,
    FEWEST_RUNS = 3,
    MOST_TIMEOUTS = 2,
    MOST_IDLE_RUNS = 2, // Steered ones in a row that teach nothing.
    // The budget of the search that follows, for a cheap program and for a costly one.
    EXPLORED_RUNS = 2000,
    EXPLORED_WORK = 400000,
    DIRECTED_RUNS = 12,
    EXPLORED_SECONDS = 5,
};

typedef struct {
    const ConfirmOptions *options;
    Report *report;
    Launcher launcher;
    Prover prover;
    Aiming aiming;
    unsigned runs, steered_runs, idle_runs;
    uint32_t process_count; // With threads, in the first run.
    uint64_t explored;
    bool is_quick, is_repeatable;
    bool is_cheap; // It is quick, and no script stands in the way of restoring its runs.
} Confirmation;

static bool has_open_findings(const Report *report) {
    vec_each(finding, &report->findings) {
        if (finding->evidence != EVIDENCE_CONFIRMED && finding->confidence != CONFIDENCE_LOW) {
            return true;
        }
    }
    return false;
}

static uint32_t count_confirmed(const Report *report) {
    uint32_t count = 0;
    vec_each(finding, &report->findings) {
        count += finding->evidence == EVIDENCE_CONFIRMED;
    }
    return count;
}

static bool starts_directly(const Confirmation *job, const Recording *recording) {
    const char *program = launcher_program(&job->launcher);
    return program && recording->processes.count == 1 &&
           same_string(path_resolve(job->report->arena, program),
                       recording->processes.items[0].name.program);
}

static bool size_up(Confirmation *job, const Recording *recording, Error *error) {
    Arena *scratch = arena_create();
    bool done = true;
    bool is_own_build = target_is_built_by_heddle(&job->launcher.target);
    job->is_quick =
        recording->end != PROCESS_TIMED_OUT && (is_own_build || recording->seconds < QUICK_SECONDS);
    job->is_repeatable = true;
    for (uint32_t i = 0; done && i < recording->processes.count; i++) {
        Trace trace;
        done = recording_read(scratch, recording, i, READ_OUTLINE, &trace, error);
        launcher_learn_trace(&job->launcher, &trace);
        job->process_count += trace.threads.count > 1;
        job->is_quick &=
            trace.header.access_count < CHEAP_ACCESSES && trace.event_count < CHEAP_EVENTS;
        // An explored run schedules only the first process.
        job->is_repeatable &= !trace_talks_to_others(&trace) && (!i || trace.threads.count < 2);
    }
    arena_destroy(scratch);
    job->is_cheap =
        job->is_quick && (is_own_build || (job->is_repeatable && starts_directly(job, recording)));
    // The explorer does better, where it can be afforded.
    job->prover.predicts_harm = !job->is_cheap || !job->is_repeatable;
    aiming_index_binaries(&job->aiming);
    return done;
}

static bool record_and_search(Confirmation *job, Launch *launch, Error *error) {
    progress_update(job->options->run.progress, "%s run %u",
                    launch->posts.count ? "steering" : "recording", job->runs + 1);
    Arena *scratch = arena_create();
    Recording recording;
    launch->notes_calls = aiming_wants_calls(&job->aiming);
    bool done = launch_record(&job->launcher, launch, scratch, &recording, error) &&
                (job->runs || size_up(job, &recording, error));
    if (done && (job->runs == 0 || (recording.end == PROCESS_TIMED_OUT && !launch->posts.count))) {
        // Sources in which static analysis sees only the main thread have nothing to find.
        done = judge_recording(job->report, &recording,
                               report_statistic(job->report, "threads") != 1, error);
    }
    job->runs++;
    done = done && dynamic_search(&job->prover, launch, &recording, error);
    recording_close(&recording);
    arena_destroy(scratch);
    return done;
}

static uint64_t next_seed(const Confirmation *job) {
    return job->options->seed * SEEDS_FOR_EACH + job->runs;
}

static bool may_run_again(const Confirmation *job) {
    return job->process_count && job->launcher.timeout_count < MOST_TIMEOUTS;
}

// Half of a costly program's runs are left for steering, and all of a server's.
static bool wants_plain_run(const Confirmation *job, bool has_learnt) {
    bool has_sources = job->launcher.target.project.units.count > 0;
    unsigned most = job->is_cheap ? job->options->runs : (job->options->runs + 1) / 2;
    if (job->runs >= most || !may_run_again(job)) {
        return false;
    }
    if (job->is_cheap) {
        return true;
    }
    // Steered runs learn too, and a slow program can't have many of each.
    if (launcher_is_slow(&job->launcher) && leads_count_fresh(job->report, &job->prover.leads)) {
        return false;
    }
    bool is_steered = !job->is_repeatable || launcher_is_slow(&job->launcher);
    return has_learnt || (job->is_quick && job->is_repeatable) ||
           (!is_steered && has_open_findings(job->report)) ||
           (!has_sources && job->runs < FEWEST_RUNS &&
            !leads_count_fresh(job->report, &job->prover.leads));
}

static bool record_plainly(Confirmation *job, Error *error) {
    bool done = true;
    do {
        done = record_and_search(job, &(Launch){.seed = next_seed(job)}, error);
    } while (done && wants_plain_run(job, aiming_learn(&job->aiming)));
    return done;
}

// No trace could be reordered into these, or its steps can't be followed. So threads are held at
// their lines, for as long as that proves causes or turns up new leads.
static bool steer(Confirmation *job, Error *error) {
    unsigned most = job->options->runs + (job->is_cheap ? MOST_IDLE_RUNS : 0);
    bool done = true;
    while (done && job->runs < most && may_run_again(job)) {
        aiming_add_leads(&job->aiming);
        if (job->idle_runs >= MOST_IDLE_RUNS &&
            !leads_count_fresh(job->report, &job->prover.leads)) {
            break;
        }
        Arena *scratch = arena_create();
        Launch launch = dynamic_steer(
            &job->prover, scratch, job->steered_runs % 2 ? next_seed(job) : 0, job->process_count);
        uint32_t confirmed = count_confirmed(job->report);
        done = !launch.posts.count || record_and_search(job, &launch, error);
        bool has_learnt = aiming_learn(&job->aiming) || count_confirmed(job->report) > confirmed;
        job->idle_runs = !launch.posts.count ? MOST_IDLE_RUNS : has_learnt ? 0 : job->idle_runs + 1;
        job->steered_runs += launch.posts.count > 0;
        arena_destroy(scratch);
    }
    return done;
}

// A cheap program gets every strategy. A costly one gets a few runs, aimed at what is unproved.
static bool explore_the_rest(Confirmation *job, Error *error) {
    if ((!job->is_cheap && !has_open_findings(job->report)) || job->launcher.timeout_count ||
        !job->is_repeatable || launcher_is_slow(&job->launcher)) {
        return true;
    }
    bool is_own_build = target_is_built_by_heddle(&job->launcher.target);
    double run_limit =
        job->launcher.timeout < DEFAULT_TIMEOUT ? job->launcher.timeout : DEFAULT_TIMEOUT;
    ExploreOptions options = {
        job->is_cheap ? NULL : &strategies[STRATEGY_DIRECTED],
        job->is_cheap ? EXPLORED_RUNS : DIRECTED_RUNS,
        job->options->seed,
        job->is_cheap ? EXPLORED_WORK : 0,
        job->is_cheap ? EXPLORED_SECONDS : run_limit,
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
        observations_reach(&job->prover.observations, line);
    }
    return true;
}

static void tell_extent(const Confirmation *job) {
    Arena *arena = job->report->arena;
    Text more = {.arena = arena};
    if (job->process_count > 1) {
        text_printf(&more, " of %u processes with threads", job->process_count);
    }
    if (job->steered_runs) {
        text_printf(&more, ", %u of them steered", job->steered_runs);
    }
    if (job->explored) {
        text_printf(&more, ", and explored %s", counted(arena, job->explored, "schedule"));
    }
    report_notice(job->report, NOTICE_NOTE, NULL,
                  "searched %s%s; code that none of them reached is unproved",
                  counted(arena, job->runs, "recorded run"), text_string(&more));
}

bool job_confirm(const Target *target, const ConfirmOptions *options, Report *report,
                 Error *error) {
    Confirmation job = {options, report};
    if (!dynamic_open(report->arena, target, &options->run,
                      target_is_built_by_heddle(target) ? DEFAULT_TIMEOUT : COMMAND_TIMEOUT,
                      &job.launcher, error)) {
        return false;
    }
    job.prover = dynamic_prover(report, &job.launcher, &job.aiming.accesses, &options->run);
    job.aiming = (Aiming){&job.prover, &options->run};
    aiming_check_sources(&job.aiming);
    bool done = record_plainly(&job, error) &&
                (!job.process_count || (steer(&job, error) && explore_the_rest(&job, error))) &&
                dynamic_finish(&job.prover, &options->run, error);
    if (done) {
        aiming_explain_leftovers(&job.aiming);
    }
    if (done && job.process_count) {
        tell_extent(&job);
    }
    launcher_close(&job.launcher);
    return done;
}
