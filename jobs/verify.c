#include "jobs/verify.h"

#include <string.h>

#include "base/text.h"
#include "core/causes.h"
#include "jobs/modelling.h"
#include "mc/spin/state_space.h"
#include "witness/attempt.h"

enum {
    REPLAY_TIMEOUT = 10,
    MOST_MISSES = 3, // Trails of one cause that may fail to replay.
    MOST_AUDITS = 8,
    CONFIRMED = 1000,
};

typedef struct {
    const VerifyOptions *options;
    Report *report;
    Networking networking;
    Modelling modelling;
    Launcher launcher;
    Prover prover;
    bool is_launcher_open, has_claim;
    const char *unbuilt;     // Why there is no binary to replay on.
    FileContents peer_cache; // As it stood after the last search.
    Tally misses;            // By cause; CONFIRMED once it is.
} Verification;

// The user's models are built in only if the program does not link without them.
static void open_launcher(Verification *job, const Model *model) {
    Arena *arena = job->report->arena;
    RunOptions run = job->options->run;
    run.timeout = REPLAY_TIMEOUT;
    Target own = job->networking.target;
    Target modelled = job->modelling.target;
    own.network.is_modelled = modelled.network.is_modelled = model->uses_network;
    Error error;
    job->is_launcher_open = dynamic_open(arena, &own, &run, 0, &job->launcher, &error) ||
                            (job->options->request.model_files.count &&
                             dynamic_open(arena, &modelled, &run, 0, &job->launcher, &error));
    job->unbuilt = job->is_launcher_open ? NULL : arena_strdup(arena, error.message);
    job->launcher.start_time = CLOCK_START;
    job->prover = dynamic_prover(job->report, &job->launcher, &job->modelling.accesses, &run);
}

static uint32_t *misses_of(Verification *job, const Finding *finding) {
    const char *key = arena_printf(job->report->arena, "%d %s", finding->rule, finding->subject);
    return tally_of(job->report->arena, &job->misses, key, strlen(key));
}

// The story of a real run does not show these.
static void note_clock_jumps(Report *report, const Launch *launch, const Finding *finding) {
    vec_each(choice, &launch->choices) {
        if (choice->kind == CHOOSES_CLOCK) {
            report_notice(report, NOTICE_NOTE, &finding->sides.items[0].at,
                          "on the way to this fault, %s finds that a long time has passed",
                          choice->thread);
        }
    }
}

static bool replay(Verification *job, const Model *model, const Counterexample *example,
                   const char **miss, Error *error) {
    const Finding *finding = &example->finding;
    if (!job->is_launcher_open && !job->unbuilt) {
        open_launcher(job, model);
    }
    job->launcher.target.network.cache = job->peer_cache;
    job->launcher.target.network.is_shared = job->networking.settings.is_shared;
    job->launcher.target.network.must_end = model->must_end;
    *miss = job->unbuilt;
    uint64_t timeouts = job->launcher.timeout_count;
    for (StopStyle style = 0;
         job->is_launcher_open && style < STOP_STYLES && timeouts == job->launcher.timeout_count;
         style++) {
        progress_update(job->options->run.progress, "replaying a %s", rule_info(finding->rule)->id);
        Launch launch = counterexample_launch(job->report->arena, model, example, style);
        const char *own_miss = NULL;
        if (!(rule_is_temporal(finding->rule)
                  ? attempt_cycle(&job->prover, &launch, finding, &own_miss, error)
                  : attempt_fault(&job->prover, &launch, finding->rule, &own_miss, error))) {
            return false;
        }
        *miss = own_miss && *miss ? *miss : own_miss;
        if (!own_miss) {
            note_clock_jumps(job->report, &launch, finding);
            break;
        }
    }
    return true;
}

static int compare_lengths(const void *left_item, const void *right_item) {
    const Counterexample *left = left_item;
    const Counterexample *right = right_item;
    int order = COMPARE(left->trail.events.count, right->trail.events.count);
    return order ? order
                 : location_compare(&left->finding.sides.items[0].at,
                                    &right->finding.sides.items[0].at);
}

static bool has_stopped_clock(const Trail *trail) {
    vec_each(event, &trail->events) {
        if (event->did == DID_FREEZE) {
            return true;
        }
    }
    return false;
}

static bool take_faults(Verification *job, Checked *checked, Error *error) {
    Report *report = job->report;
    CounterexampleVec *faults = &checked->search.faults;
    vec_sort(faults, compare_lengths);
    const char **reasons = arena_array(report->arena, const char *, faults->count);
    for (uint32_t i = 0; i < faults->count && job->options->replays; i++) {
        if (*misses_of(job, &faults->items[i].finding) >= MOST_MISSES) {
            continue;
        }
        if (!replay(job, &checked->model, &faults->items[i], &reasons[i], error)) {
            return false;
        }
        *misses_of(job, &faults->items[i].finding) += reasons[i] ? 1 : CONFIRMED;
    }
    for (uint32_t i = 0; i < faults->count; i++) {
        Finding *finding = &faults->items[i].finding;
        if (*misses_of(job, finding) >= CONFIRMED || causes_find(&report->findings, finding)) {
            continue;
        }
        if (reasons[i] && has_stopped_clock(&faults->items[i].trail)) {
            report_notice(report, NOTICE_SKIPPED, &finding->sides.items[0].at,
                          "the model has a fault here (%s), but only after its clock has stopped, "
                          "and the binary does not show it",
                          finding->message);
            continue;
        }
        finding->attempt = reasons[i] ? ATTEMPT_NOT_REPRODUCED : ATTEMPT_NONE;
        causes_add(report->arena, &report->findings, finding);
        if (reasons[i]) {
            report_notice(report, NOTICE_WARNING, &finding->sides.items[0].at,
                          "this %s is only modelled: %s", rule_info(finding->rule)->id, reasons[i]);
        }
    }
    return true;
}

static bool draw(const Verification *job, const Checked *checked, Error *error) {
    const Counterexample *example =
        checked->search.faults.count ? checked->search.faults.items : NULL;
    StateSpace space;
    progress_update(job->options->run.progress, "drawing");
    if (!state_space_explore(job->report->arena, checked, example, &space, error)) {
        return false;
    }
    job->report->graphs.count = 0;
    state_space_draw(&space, &checked->model, example, job->report);
    Arena *arena = job->report->arena;
    if (example && space.exchanges.count) {
        vec_push(
            arena, &job->report->graphs,
            messages_draw(arena, &checked->model, example, &job->networking.target.network.peers));
    }
    if (checked->peers) {
        vec_push(arena, &job->report->graphs, peer_cache_draw(checked->peers, arena));
    }
    return true;
}

static void give_verdict(Verification *job, const Checked *checked, bool is_proved) {
    Report *report = job->report;
    Arena *arena = report->arena;
    const VerifyRequest *request = &job->options->request;
    const char *states = counted(arena, report_statistic(report, "states"), "state");
    if (report->findings.count || !is_proved || !report_is_complete(report)) {
        const char *rest =
            checked->search.end == PAN_COMPLETE ? "" : "; it stopped there, so there may be more";
        report->verdict =
            report->findings.count
                ? arena_printf(
                      arena, "The search took %s%s.%s", states, rest,
                      checked->peers && !job->networking.settings.is_shared
                          ? " It took a peer's answers to depend only on their own connection."
                          : "")
                : arena_printf(arena, "Not proved: the search was cut short, after %s.", states);
        return;
    }
    Text verdict = {.arena = arena};
    text_printf(&verdict, "The program is proved: no schedule has a fault%s%s",
                request->checks_liveness ? " or a fair cycle without progress" : "",
                checked->search.hidden_faults ? ", but for those that comments hide" : "");
    if (request->formula) {
        text_printf(&verdict, ", and `%s` holds", request->formula);
    }
    text_printf(&verdict, " (%s).", states);
    if (checked->model.bounds.count) {
        text_printf(&verdict, " That is with %s.",
                    strings_join(arena, &checked->model.bounds, "; "));
    }
    report->verdict = text_string(&verdict);
}

static bool audit_faults(Arena *arena, const Checked *checked, bool *all_hold, Error *error) {
    *all_hold = true;
    for (uint32_t i = 0;
         checked->peers && *all_hold && i < checked->search.faults.count && i < MOST_AUDITS; i++) {
        IndexVec path = {0};
        vec_each(event, &checked->search.faults.items[i].trail.events) {
            if (event->did == DID_ASK && event->value > 0) {
                vec_push(arena, &path, (uint32_t)event->value);
            }
        }
        if (!peer_cache_audit(checked->peers, &path, all_hold, error)) {
            return false;
        }
    }
    return true;
}

// A fault that rests on answers which the peers would not give is none.
static bool search(Verification *job, CheckerOptions *options, Checked *checked, Error *error) {
    Arena *arena = job->report->arena;
    bool all_hold = true;
    if (!spin_check(arena, &job->modelling.program, options, checked, error) ||
        !audit_faults(arena, checked, &all_hold, error)) {
        return false;
    }
    if (all_hold) {
        return true;
    }
    if (!networking_share_state(&job->networking, job->report, error)) {
        return false;
    }
    options->search.peers = job->networking.cache;
    options->model.network = job->networking.settings;
    return spin_check(arena, &job->modelling.program, options, checked, error);
}

static bool check_once(Verification *job, CheckerOptions *options, bool *is_proved, Error *error) {
    Report *report = job->report;
    Checked *checked = arena_new(report->arena, Checked);
    if (!search(job, options, checked, error)) {
        return false;
    }
    job->has_claim = checked->model.checks_cycles;
    const SearchFigures *figures = &checked->search.figures;
    report_count(report, "states", figures->states);
    report_count(report, "transitions", figures->transitions);
    report_count(report, "searchBytes", figures->bytes);
    report_count(report, "models", checked->rounds);
    if (checked->peers && checked->model.uses_network) {
        job->peer_cache = peer_cache_save(checked->peers, report->arena);
        peer_cache_report(checked->peers, checked->search.cache_hits, report);
    } else if (checked->peers) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "the program uses no socket, so no peer was started");
    }
    *is_proved &= spin_judge(checked, options, report);
    bool has_picture = report->findings.count > 0;
    if (!take_faults(job, checked, error) ||
        (job->options->draws && !has_picture && !draw(job, checked, error))) {
        return false;
    }
    give_verdict(job, checked, *is_proved);
    return true;
}

static bool verify(Verification *job, Error *error) {
    const VerifyRequest *request = &job->options->request;
    bool is_proved = true;
    CheckerOptions checker = job->modelling.checker;
    bool done = check_once(job, &checker, &is_proved, error);
    // SPIN checks one claim at a time, and follows no path on which that has come true.
    if (done && request->formula && (request->checks_liveness || job->has_claim)) {
        checker.model.formula = checker.search.formula = NULL;
        checker.model.checks_liveness = request->checks_liveness;
        done = check_once(job, &checker, &is_proved, error);
    }
    return done;
}

bool job_verify(const Target *target, const VerifyOptions *options, Report *report, Error *error) {
    Verification job = {options, report};
    bool done = spin_check_present(report->arena, error) &&
                networking_open(target, options, &job.networking, report, error) &&
                modelling_prepare(&job.networking, options, &job.modelling, report, error) &&
                verify(&job, error);
    if (job.is_launcher_open) {
        report_count(report, "schedules", job.launcher.run_count);
        launcher_close(&job.launcher);
    }
    networking_close(&job.networking);
    return done;
}
