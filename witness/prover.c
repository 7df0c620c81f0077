#include "witness/prover.h"

#include <string.h>

#include "base/text.h"
#include "core/causes.h"
#include "core/out_dir.h"
#include "witness/replay/describe.h"
#include "witness/replay/proof.h"

enum {
    MOST_FAILED_PROOFS = 3
};

Namer prover_namer(const Prover *prover, Arena *arena, const Trace *trace) {
    return (Namer){arena, trace, prover->accesses, prover->symbols};
}

Finding prover_describe(const Prover *prover, Arena *arena, const Trace *trace) {
    Namer namer = prover_namer(prover, arena, trace);
    return describe_fault(&namer);
}

bool prover_has_cause(const Prover *prover, const Finding *finding) {
    const Finding *known = causes_find(&prover->report->findings, finding);
    return known && known->evidence == EVIDENCE_CONFIRMED;
}

void prover_add(Prover *prover, const Finding *finding) {
    causes_add(prover->report->arena, &prover->report->findings, finding);
}

bool prover_save_schedule(Prover *prover, const Launch *launch, Finding *finding, Error *error) {
    Arena *arena = prover->report->arena;
    Schedule schedule = {prover->launcher->target,
                         prover->launcher->start_time,
                         finding->rule,
                         finding->subject,
                         .steps = launch->steps,
                         .choices = launch->choices,
                         launch->process,
                         launch->posts,
                         launch->posts.count || !launch->steps.count ? launch->seed : 0,
                         .message = rule_is_temporal(finding->rule) ? finding->message : NULL};
    vec_each(side, &finding->sides) {
        Frame place = side->path.count ? side->path.items[0] : (Frame){.at = side->at};
        vec_push(arena, &schedule.places, place);
    }
    const char *folder = out_dir_open(arena, prover->out_dir, "schedules", error);
    if (!folder) {
        return false;
    }
    finding->schedule =
        arena_printf(arena, "%s/%s.json", folder, finding_file_stem(arena, finding));
    TargetNetwork *network = &schedule.target.network;
    if (network->cache.size) {
        network->cache_path =
            arena_printf(arena, "%s/%s.peers", folder, finding_file_stem(arena, finding));
        if (!file_write(network->cache_path, network->cache.data, network->cache.size, error)) {
            return false;
        }
    }
    return schedule_write(&schedule, finding->schedule, error);
}

static bool confirm(Prover *prover, const Proof *proof, Error *error) {
    Report *report = prover->report;
    Finding finding = prover_describe(prover, report->arena, &proof->trace);
    finding.evidence = EVIDENCE_CONFIRMED;
    finding.confidence = CONFIDENCE_HIGH;
    finding.may_miss = !proof->is_sure;
    Finding *known = causes_find(&report->findings, &finding);
    if (known && known->may_miss && proof->is_sure) {
        known->evidence = EVIDENCE_PREDICTED; // So that the surer proof takes its place.
    }
    Finding *merged = causes_add(report->arena, &report->findings, &finding);
    return merged->schedule || prover_save_schedule(prover, &proof->launch, merged, error);
}

bool prover_has_confirmed(const Prover *prover, const Trace *trace) {
    Arena *scratch = arena_create();
    Finding seen = prover_describe(prover, scratch, trace);
    bool has_confirmed = prover_has_cause(prover, &seen);
    arena_destroy(scratch);
    return has_confirmed;
}

bool prover_take_fault(Prover *prover, const Launch *launch, const Trace *trace, Error *error) {
    Finding seen = prover_describe(prover, prover->report->arena, trace);
    if (report_suppresses(prover->report, &seen)) {
        return true;
    }
    uint32_t *failures =
        tally_of(prover->report->arena, &prover->failed_proofs, seen.subject, strlen(seen.subject));
    const Finding *known = causes_find(&prover->report->findings, &seen);
    if (!prover->launcher || (known && finding_is_settled(known)) ||
        *failures >= MOST_FAILED_PROOFS) {
        prover_add(prover, &seen);
        return true;
    }
    progress_update(prover->progress, "replaying a %s", rule_info(seen.rule)->id);
    Arena *scratch = arena_create();
    Proof proof;
    bool done = proof_settle(prover->launcher, scratch, launch, trace, &proof, error);
    *failures += !proof.is_sure;
    if (done && proof.trace.fault.kind) {
        done = confirm(prover, &proof, error);
    } else if (done) {
        prover_add(prover, &seen);
    }
    arena_destroy(scratch);
    return done;
}

bool prover_try(Prover *prover, const Launch *launch, Finding **fault, Error *error) {
    Arena *scratch = arena_create();
    Trace trace;
    bool done = launch_run(prover->launcher, launch, scratch, &trace, error);
    if (done && trace_has_fault_of_threads(&trace)) {
        Launch cause = {.process = launch->process, .expected = launch->expected};
        done = prover_take_fault(prover, &cause, &trace, error);
        Finding seen = prover_describe(prover, scratch, &trace);
        if (fault && prover_has_cause(prover, &seen)) {
            *fault = causes_find(&prover->report->findings, &seen);
        }
    }
    arena_destroy(scratch);
    return done;
}

static void finish_runs(Prover *prover) {
    Report *report = prover->report;
    const Launcher *launcher = prover->launcher;
    report_count(report, "schedules", launcher->run_count);
    launcher_report_kills(launcher, report);
    if (launcher->barren_end && prover->has_seen_threads) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "run again, the program %s without starting a thread; give it a job that can "
                      "be repeated, and any input with --stdin",
                      launcher->barren_end);
    }
    uint32_t unfollowed = leads_count_fresh(report, &prover->leads);
    if (unfollowed) {
        report_notice(report, NOTICE_WARNING, NULL, "no run was left to steer at %s; raise --runs",
                      counted(report->arena, unfollowed, "suspect"));
    }
    if (!launcher->barren_end) {
        leads_doubt_failures(report, &prover->leads);
    }
}

void prover_finish(Prover *prover) {
    Report *report = prover->report;
    if (prover->launcher) {
        finish_runs(prover);
    }
    report_count(report, "undecided", prover->undecided);
    if (prover->far_apart) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "a long run had %s whose accesses lay too far apart to reorder; %s",
                      counted(report->arena, prover->far_apart, "suspect"),
                      prover->launcher ? "steering tried those" : "those stay candidates");
    }
    report_drop_suppressed(report);
    vec_each(finding, &report->findings) {
        if (finding->may_miss) {
            report_notice(report, NOTICE_WARNING, &finding->sides.items[0].at,
                          "the program does not run the same way twice, so the schedule for this "
                          "finding only steers it, and a replay may miss");
        }
    }
    if (prover->undecided) {
        report_notice(report, NOTICE_WARNING, NULL, "the solver left %s undecided",
                      counted(report->arena, prover->undecided, "suspect"));
    }
    if (prover->unasked) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "a run had so many suspects that %llu went untried",
                      (unsigned long long)prover->unasked);
    }
    if (prover->unreplayed) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "runs keep reaching the time limit, so %s went without a replay; raise "
                      "--timeout",
                      counted(report->arena, prover->unreplayed, "prediction"));
    }
}
