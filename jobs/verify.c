#include "jobs/verify.h"

#include "base/text.h"
#include "jobs/replayer.h"
#include "mc/spin/state_space.h"

enum {
    MOST_AUDITS = 8
};

typedef struct {
    const VerifyOptions *options;
    Report *report;
    Networking networking;
    Modelling modelling;
    Replayer replayer;
    bool has_claim;
} Verification;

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
        job->replayer.peer_cache = peer_cache_save(checked->peers, report->arena);
        peer_cache_report(checked->peers, checked->search.cache_hits, report);
    } else if (checked->peers) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "the program uses no socket, so no peer was started");
    }
    *is_proved &= spin_judge(checked, options, report);
    // The pictures of an earlier search that found a fault are the ones to keep.
    bool keeps_pictures = report->findings.count > 0;
    if (!replayer_take(&job->replayer, &checked->model, &checked->search.faults, error) ||
        (job->options->draws && !keeps_pictures && !draw(job, checked, error))) {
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
    if (options->request.engine == ENGINE_PUSHDOWN) {
        return options->request.pushdown.function
                   ? job_check_function(target, options, report, error)
                   : job_pushdown(target, options, report, error);
    }
    Verification job = {options, report,
                        .replayer = {options, report, &job.networking, &job.modelling}};
    bool done = spin_check_present(report->arena, error) &&
                networking_open(target, options, &job.networking, report, error) &&
                modelling_prepare(&job.networking, options, &job.modelling, report, error) &&
                verify(&job, error);
    replayer_close(&job.replayer);
    networking_close(&job.networking);
    return done;
}
