#include "jobs/explore.h"

#include <string.h>

#include "jobs/judge.h"
#include "jobs/networking.h"
#include "mc/explore/search.h"
#include "witness/replay/steps.h"
#include "witness/run/imports.h"
#include "witness/trace/trace_file.h"

enum {
    DEFAULT_RUNS = 10000,
    DEFAULT_SECONDS = 60,
    SECONDS_FOR_GIVEN_RUNS = 3600,
    REPLAY_TIMEOUT = 20,
    PCT_DEPTH = 3,
    DEPTH_FROM_A_STATE = 6,
};

typedef struct {
    const ExploreJob *job;
    Report *report;
    Target target;
    Networking networking;
    Launcher launcher;
    AccessIndex accesses;
    uint64_t start_time;    // 0 for the present.
    Launch failing;         // Of a schedule that the search starts from, unless it is of a cycle.
    uint8_t network_faults; // The kinds that happen in that schedule.
    ExploreOptions search;
} Exploring;

static bool load_trace(Exploring *exploring, const char *path, Error *error) {
    Arena *arena = exploring->report->arena;
    Trace trace;
    if (!trace_load(arena, path, &trace, &exploring->target, error)) {
        return false;
    }
    exploring->search.stem.steps = steps_taken(arena, &trace);
    exploring->start_time = trace.header.start_time;
    return true;
}

static bool load_schedule(Exploring *exploring, const char *path, Error *error) {
    Arena *arena = exploring->report->arena;
    Schedule schedule;
    if (!schedule_read(arena, path, &schedule, error)) {
        return false;
    }
    vec_each(step, &schedule.steps) {
        if (!step->mark) {
            vec_push(arena, &exploring->search.stem.steps, *step);
        }
    }
    vec_each(place, &schedule.places) {
        vec_push(arena, &exploring->search.suspects, place->at);
    }
    vec_each(choice, &schedule.choices) {
        if (choice->kind >= CHOOSES_LOSS) {
            exploring->network_faults |= (uint8_t)(1U << (WAY_LOSS + choice->kind - CHOOSES_LOSS));
        }
    }
    exploring->search.stem.choices = schedule.choices;
    exploring->failing =
        rule_is_temporal(schedule.rule) ? (Launch){0} : launch_of_schedule(&schedule);
    exploring->target = schedule.target;
    exploring->start_time = schedule.start_time;
    return true;
}

static bool load_origin(Exploring *exploring, Error *error) {
    const ExploreRequest *request = &exploring->job->request;
    ExploreOptions *search = &exploring->search;
    FileContents file;
    if (!file_read(exploring->report->arena, request->from, &file, error) ||
        !(starts_with(file.data, WIRE_MAGIC) ? load_trace : load_schedule)(exploring, request->from,
                                                                           error)) {
        return false;
    }
    if (request->has_at && request->at > search->stem.steps.count) {
        return fail(error, "--at %u: %s has only %s", request->at, request->from,
                    counted(exploring->report->arena, search->stem.steps.count, "step"));
    }
    search->stem.steps.count = request->has_at ? request->at : search->stem.steps.count;
    if (request->has_at && !request->at) {
        search->stem.choices.count = 0;
    }
    search->cuts_stem = !request->has_at;
    return true;
}

static bool choose_strategy(Exploring *exploring, Error *error) {
    const ExploreJob *job = exploring->job;
    const ExploreRequest *request = &job->request;
    ExploreOptions *search = &exploring->search;
    const Strategy *chess = &strategies[STRATEGY_CHESS];
    search->strategy = request->strategy ? strategy_named(request->strategy)
                       : request->from   ? chess
                                         : NULL;
    if (search->strategy == &strategies[STRATEGY_PCT]) {
        search->bounds.depth = request->depth ? request->depth : PCT_DEPTH;
    } else if (search->strategy == chess) {
        search->depth = request->depth || request->strategy ? request->depth : DEPTH_FROM_A_STATE;
        search->draws = job->verify.draws && search->depth;
    } else if (request->depth) {
        return fail(error, "--depth goes with --from, or with --strategy pct or chess");
    }
    if (search->strategy == &strategies[STRATEGY_DPOR] && search->shard_count > 1) {
        return fail(
            error, "dpor learns each schedule from the last, so --shard can't split it; use chess");
    }
    if (search->strategy == &strategies[STRATEGY_DPOR] && search->bounds.hashes_states) {
        return fail(
            error,
            "dpor leaves out orders that a cycle may need; for --liveness, use another strategy");
    }
    return true;
}

// Unless the user gives the runs, the time is what defines the job.
static ExploreOptions search_options(const ExploreJob *job) {
    const VerifyOptions *verify = &job->verify;
    double timeout = verify->run.timeout;
    uint64_t runs = job->runs ? job->runs : timeout > 0 ? UINT64_MAX / 2 : DEFAULT_RUNS;
    uint32_t shards = verify->shard.count ? verify->shard.count : 1;
    return (ExploreOptions){
        .runs = runs / shards + (verify->shard.index < runs % shards),
        .seed = verify->seed,
        .seconds = timeout > 0 ? timeout
                   : job->runs ? SECONDS_FOR_GIVEN_RUNS
                               : DEFAULT_SECONDS,
        .is_time_a_budget = !job->runs || job->is_time_a_budget,
        .shard = verify->shard.index,
        .shard_count = shards,
        .bounds = {.most_turns = job->request.most_turns,
                   .hashes_states = verify->request.checks_liveness,
                   .wake_ups = 1,
                   .allocations = verify->request.fails_allocations},
        .until = job->request.until,
        .watched = job->request.watched,
        .listener = job->request.listener,
    };
}

static bool asks_for_network(const Networking *networking) {
    return networking->cache || networking->target.processes.count || networking->settings.faults;
}

static bool open_launcher(Exploring *exploring, bool is_modelled, Error *error) {
    RunOptions run = exploring->job->verify.run;
    run.timeout = REPLAY_TIMEOUT;
    Target *target = &exploring->networking.target;
    target->network.is_modelled = is_modelled;
    if (exploring->launcher.symbols) {
        launcher_close(&exploring->launcher);
    }
    if (!dynamic_open(exploring->report->arena, target, &run, 0, &exploring->launcher, error)) {
        return false;
    }
    if (exploring->start_time) {
        exploring->launcher.start_time = exploring->start_time;
    }
    return true;
}

// A program's sockets are modelled where they can be: every order of their traffic is then a
// choice, and no run reaches a real network.
static bool build(Exploring *exploring, Error *error) {
    const Target *target = &exploring->target;
    bool is_asked = asks_for_network(&exploring->networking);
    if (is_asked && (!target_is_built_by_heddle(target) || exploring->job->request.from)) {
        return fail(error,
                    "peers, processes and network faults need sources, and no --exec or --from");
    }
    if (exploring->job->request.from) {
        exploring->networking.target = *target;
    }
    if (!open_launcher(exploring, is_asked || target->network.is_modelled, error)) {
        return false;
    }
    if (is_asked || exploring->job->request.from || !target_is_built_by_heddle(target)) {
        return true;
    }
    Imports imports =
        imports_read(exploring->report->arena, launcher_program(&exploring->launcher));
    return !imports_suit_modelled_network(&imports) || open_launcher(exploring, true, error);
}

static void set_bounds(Exploring *exploring) {
    Orders *bounds = &exploring->search.bounds;
    const NetSettings *network = &exploring->networking.settings;
    bounds->timeouts =
        target_is_built_by_heddle(&exploring->target) || exploring->job->verify.request.times_out
            ? DYNAMIC_TIMEOUTS
            : 0;
    bounds->network_faults = network->faults | exploring->network_faults;
    bounds->most_faults = network->most_faults;
    bounds->most_splits = network->most_splits;
    exploring->search.peers = exploring->networking.cache;
}

// A recorded run says why the program did nothing, in its own words.
static bool explain_idleness(Exploring *exploring, const RunTally *tally, Error *error) {
    Report *report = exploring->report;
    bool has_worked =
        tally->most_threads > 1 || tally->has_succeeded || tally->by_ending[ENDING_FAULT];
    if (tally->runs && tally->most_threads > 1 && !tally->has_succeeded &&
        !report->findings.count && tally->by_ending[ENDING_EXIT] == tally->runs &&
        exploring->launcher.target.network.is_modelled) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "no run exited with status 0; if the program talks "
                      "to another, name that with --peer");
    }
    if (has_worked && tally->most_threads < 2 && !report->findings.count &&
        !exploring->search.peers) {
        report_notice(report, NOTICE_WARNING, NULL, "the program started no thread in any run");
    }
    if (has_worked || tally->end == SEARCH_INTERRUPTED || tally->by_ending[ENDING_TIMED_OUT]) {
        return true;
    }
    Trace trace;
    if (!launch_run(&exploring->launcher, &(Launch){0}, report->arena, &trace, error)) {
        return false;
    }
    judge_trace(report, &trace, true);
    return true;
}

static bool search(Exploring *exploring, Exploration *result, Error *error) {
    set_bounds(exploring);
    Prover prover = dynamic_prover(exploring->report, &exploring->launcher, &exploring->accesses,
                                   &exploring->job->verify.run);
    if (exploring->job->proof_dir) {
        prover.out_dir = exploring->job->proof_dir;
    }
    // The schedule's own fault may lie beyond the depth.
    return (!exploring->failing.steps.count || exploring->job->request.has_at ||
            prover_try(&prover, &exploring->failing, NULL, error)) &&
           explore(&prover, &exploring->search, result, error);
}

static bool search_and_tell(Exploring *exploring, Error *error) {
    Report *report = exploring->report;
    exploring->accesses = dynamic_index(report->arena, &exploring->launcher.target,
                                        exploring->launcher.symbols, &exploring->job->verify.run);
    Exploration result;
    if (!search(exploring, &result, error)) {
        return false;
    }
    if (result.tally.end == SEARCH_NEEDS_SHARED_STATE) {
        exploring->launcher.target.network.is_shared = true;
        if (!networking_share_state(&exploring->networking, report, error) ||
            !search(exploring, &result, error)) {
            return false;
        }
    }
    PeerCache *peers = exploring->networking.cache;
    if (peers) {
        peer_cache_report(peers, 0, report);
        const char *refusal = peer_cache_refusal(peers, report->arena);
        if (refusal) {
            report_notice(report, NOTICE_SKIPPED, NULL, "%s", refusal);
        }
    }
    report_count(report, "schedules", result.tally.runs);
    report_count(report, "restored", result.tally.restored);
    report_count(report, "turns", result.tally.turns);
    report_count(report, "replays", exploring->launcher.run_count);
    launcher_report_kills(&exploring->launcher, report);
    report->verdict =
        peers && !exploring->networking.settings.is_shared
            ? arena_printf(report->arena,
                           "%s A peer's answers were taken to depend only on their own connection.",
                           result.verdict)
            : result.verdict;
    return explain_idleness(exploring, &result.tally, error);
}

bool job_explore(const Target *target, const ExploreJob *job, Report *report, Error *error) {
    Exploring exploring = {job, report, target ? *target : (Target){0},
                           .search = search_options(job)};
    if (!choose_strategy(&exploring, error) || (!target && !load_origin(&exploring, error))) {
        return false;
    }
    // A file's own processes and peers are not asked for: its saved cache stands in for the peers.
    Target asked =
        target ? *target : (Target){exploring.target.directory, exploring.target.project};
    bool done = networking_open(&asked, &job->verify, &exploring.networking, report, error);
    done = done && build(&exploring, error) && search_and_tell(&exploring, error);
    if (exploring.launcher.symbols) {
        launcher_close(&exploring.launcher);
    }
    networking_close(&exploring.networking);
    return done;
}
