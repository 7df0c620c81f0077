#include "jobs/fix.h"

#include "base/path.h"
#include "core/out_dir.h"
#include "jobs/check.h"
#include "jobs/trial.h"

enum {
    MOST_TRIALS = 8 // For one finding, in one round.
};

static bool is_left(const Verdict *verdict, const Finding *finding) {
    vec_each(left, &verdict->left) {
        if (findings_share_subject(left, finding)) {
            return true;
        }
    }
    return false;
}

// It serves too for the other findings that are gone with it, once a trial of each says so.
static bool share_patch(const Trials *trials, Report *report, const Patch *patch,
                        const Verdict *verdict, const EditVec *edits, Error *error) {
    vec_each(other, &report->findings) {
        Verdict own;
        if (other->evidence != EVIDENCE_CONFIRMED || other->patch || !other->schedule ||
            is_left(verdict, other)) {
            continue;
        }
        if (!trial_run(trials, other, edits, true, &own, error)) {
            return false;
        }
        other->patch = own.objection ? NULL : patch;
        other->no_patch = other->patch ? NULL : other->no_patch;
    }
    return true;
}

static bool repair(const Trials *trials, Report *report, Finding *finding, Round round,
                   EditVec *accepted, Error *error) {
    Arena *arena = report->arena;
    PatchVec patches = repairs_propose(trials->workshop, finding, round);
    for (uint32_t i = 0; i < patches.count && i < MOST_TRIALS && finding->schedule; i++) {
        Patch *patch = &patches.items[i];
        Verdict verdict = {"it collides with another patch"};
        EditVec edits = {0};
        vec_append(arena, &edits, accepted);
        vec_append(arena, &edits, &patch->edits);
        progress_update(trials->options->run.progress, "trying to %s", patch->title);
        report_count(report, "patchesTried", 1);
        if (!edits_collide(accepted, &patch->edits) &&
            !trial_run(trials, finding, &edits, false, &verdict, error)) {
            return false;
        }
        if (verdict.objection) {
            report_notice(report, NOTICE_NOTE, &finding->sides.items[0].at, "tried to %s, but %s",
                          patch->title, verdict.objection);
            finding->no_patch = "each edit that was tried failed a check";
            continue;
        }
        patch->checks = accepted->count
                            ? arena_printf(arena, "together with other patches, %s", verdict.checks)
                            : verdict.checks;
        finding->patch = patch;
        finding->no_patch = NULL;
        *accepted = edits;
        report_count(report, "patches", 1);
        return share_patch(trials, report, patch, &verdict, &edits, error);
    }
    finding->no_patch =
        finding->no_patch ? finding->no_patch : "no edit that heddle knows fits this code";
    return true;
}

static bool has_proof(const Report *report) {
    vec_each(finding, &report->findings) {
        if (finding->evidence == EVIDENCE_CONFIRMED) {
            return true;
        }
    }
    return false;
}

static void study(const Target *target, const RunOptions *run, VariableVec *variables,
                  Report *candidates) {
    CheckOptions options = {run->workers, run->progress, run->cache_dir, .variables = variables};
    job_check(&target->project, &options, candidates, NULL, &(Error){0});
}

bool job_fix(const Target *target, const ConfirmOptions *options, Report *report, Repairs *repairs,
             Error *error) {
    Arena *arena = report->arena;
    VariableVec variables = {0};
    Report candidates = {arena};
    Workshop workshop = {arena, &variables, &report->findings, &candidates.findings};
    Trials trials = {target, options, &workshop};
    *repairs = (Repairs){0};
    // They are read first, so that an edit by the user during the job is noticed.
    vec_each(unit, &target->project.units) {
        vec_push(arena, &workshop.units, unit->path);
    }
    workshop_open_all(&workshop);
    if (!job_confirm(target, options, report, error)) {
        return false;
    }
    if (!has_proof(report)) {
        return true;
    }
    const char *folder = out_dir_open(arena, options->run.out_dir, "trials", error);
    trials.scratch =
        folder ? directory_create_scratch(arena, path_resolve(arena, folder), error) : NULL;
    if (!trials.scratch) {
        return false;
    }
    study(target, &options->run, &variables, &candidates);
    bool done = trials_begin(&trials, report, error);
    findings_sort(&report->findings);
    for (Round round = 0; round < ROUND_COUNT; round++) {
        vec_each(finding, &report->findings) {
            if (done && finding->evidence == EVIDENCE_CONFIRMED && !finding->patch) {
                done = repair(&trials, report, finding, round, &repairs->edits, error);
            }
        }
    }
    repairs->originals = originals_of(&workshop, &repairs->edits);
    directory_remove(trials.scratch);
    return done;
}
