#include "jobs/trial.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "base/words.h"
#include "core/installation.h"
#include "core/project/compiler.h"
#include "jobs/explore.h"
#include "jobs/replay.h"

enum {
    RECORDED_RUNS = 3,
    NEARBY_RUNS = 500,
    FRESH_RUNS = 2000,
    SEARCH_SECONDS = 10,
    VERIFY_SECONDS = 5,
    COMPILE_SECONDS = 120,
    COMPLAINT_LIMIT = 1 << 20,
};

typedef struct {
    const Trials *trials;
    Arena *arena;
    const Finding *finding; // NULL for the program as it is.
    const EditVec *edits;
    Target target;
    RunOptions run;
    const char *schedule; // The finding's, with its lines moved.
    StringVec passed;
    Verdict verdict;
    bool for_another, is_decided;
    const char *doubt; // An objection that only a decision by `verify` overrules.
} Trial;

// Fills the report, and returns what to say if that passes; NULL if it could not be done.
typedef const char *Check(Trial *trial, Report *report, Error *error);

OriginalVec originals_of(Workshop *workshop, const EditVec *edits) {
    OriginalVec originals = {0};
    vec_each(sketch, &workshop->sketches) {
        if (edits_of_file(workshop->arena, edits, (*sketch)->path).count) {
            vec_push(workshop->arena, &originals, (Original){(*sketch)->path, (*sketch)->text});
        }
    }
    return originals;
}

// heddle's own builds ignore warnings, but these would make an edit wrong.
static const char *compile(Trial *trial, Report *report, Error *error) {
    Arena *arena = report->arena;
    vec_each(unit, &trial->target.project.units) {
        ProcessSpec spec = {.directory = unit->directory,
                            .timeout = COMPILE_SECONDS,
                            .output_limit = COMPLAINT_LIMIT};
        ProcessResult result;
        vec_push(arena, &spec.arguments, trial->target.project.compiler);
        vec_append(arena, &spec.arguments, &unit->flags);
        if (!trial->finding || trial->trials->was_strict) {
            words_split(arena,
                        "-Werror=implicit-function-declaration -Werror=int-conversion "
                        "-Werror=incompatible-pointer-types",
                        &spec.arguments);
        }
        words_split(arena, "-fsyntax-only -pthread -idirafter", &spec.arguments);
        vec_push(arena, &spec.arguments, installed_file(arena, "public"));
        vec_push(arena, &spec.arguments, unit->path);
        vec_push(arena, &spec.environment, "LC_ALL=C");
        overlay_add_environment(unit->overlay, arena, &spec.environment);
        if (!process_run(arena, &spec, &result, error)) {
            return NULL;
        }
        if (!process_succeeded(&result)) {
            error_set(error, "it does not compile");
            return NULL;
        }
    }
    return "it compiles";
}

static bool move_schedule(Trial *trial, Error *error) {
    Schedule schedule;
    if (!schedule_read(trial->arena, trial->finding->schedule, &schedule, error)) {
        return false;
    }
    vec_each(place, &schedule.places) {
        place->at.line = edits_move_line(trial->edits, &place->at);
    }
    vec_each(step, &schedule.steps) {
        step->at.line = edits_move_line(trial->edits, &step->at);
    }
    vec_each(post, &schedule.posts) {
        post->at.line = edits_move_line(trial->edits, &post->at);
    }
    trial->schedule = path_join(trial->arena, trial->trials->scratch, "schedule.json");
    return schedule_write(&schedule, trial->schedule, error);
}

static const char *replay(Trial *trial, Report *report, Error *error) {
    ReplayOptions options = {trial->run, .is_quiet = true};
    options.run.timeout = options.run.timeout > 0 ? options.run.timeout : 2 * SEARCH_SECONDS;
    return move_schedule(trial, error) && job_replay(trial->schedule, &options, report, error)
               ? "the saved schedule no longer fails"
               : NULL;
}

static const char *explore_from(Trial *trial, const char *from, Report *report, Error *error) {
    ExploreJob job = {{trial->run, .seed = trial->trials->options->seed, .replays = true},
                      {.from = from},
                      from ? NEARBY_RUNS : FRESH_RUNS};
    job.verify.run.timeout = SEARCH_SECONDS;
    if (!job_explore(from ? NULL : &trial->target, &job, report, error)) {
        return NULL;
    }
    const char *runs = counted(trial->arena, report_statistic(report, "schedules"), "run");
    return arena_printf(trial->arena,
                        from ? "%s near it show nothing new" : "`explore` finds nothing new in %s",
                        runs);
}

static const char *search_nearby(Trial *trial, Report *report, Error *error) {
    const char *passed = explore_from(trial, trial->schedule, report, error);
    return passed ? passed : "no search could start from it";
}

static const char *explore(Trial *trial, Report *report, Error *error) {
    return explore_from(trial, NULL, report, error);
}

static const char *confirm(Trial *trial, Report *report, Error *error) {
    ConfirmOptions options = *trial->trials->options;
    options.run = trial->run;
    options.runs = options.runs < RECORDED_RUNS ? options.runs : RECORDED_RUNS;
    if (!job_confirm(&trial->target, &options, report, error)) {
        return NULL;
    }
    vec_each(notice, &report->notices) {
        if (notice->level == NOTICE_SKIPPED && trial->trials->was_complete) {
            error_set(error, "with it, %s", notice->message);
            return NULL;
        }
    }
    return "`confirm` finds nothing new";
}

static const char *verify(Trial *trial, Report *report, Error *error) {
    VerifyOptions options = {trial->run, .seed = trial->trials->options->seed};
    options.run.timeout = VERIFY_SECONDS;
    bool is_done = job_verify(&trial->target, &options, report, error);
    trial->is_decided = is_done && report_is_complete(report);
    return !trial->is_decided       ? "`verify` could not decide the program"
           : report->findings.count ? "`verify` finds nothing new"
                                    : "`verify` proves the program";
}

static bool touches(const Trial *trial, const Finding *found) {
    for (uint32_t i = 0; i < finding_place_count(trial->finding); i++) {
        Location at = finding_place(trial->finding, i)->at;
        at.line = edits_move_line(trial->edits, &at);
        bool is_on_way = finding_touches_line(found, &at) && found->rule != RULE_DATA_RACE;
        vec_each(step, &found->steps) {
            is_on_way |= (found->rule == RULE_ASSERTION || found->rule == RULE_CRASH) &&
                         location_same_line(&step->at, &at);
        }
        if (is_on_way) {
            return true;
        }
    }
    return false;
}

// A new mutex that takes in one side of another race has cut an operation in two.
static bool is_half_guarded(const Trial *trial, const Finding *found) {
    vec_each(side, &found->sides) {
        vec_each(lock, &side->held) {
            const char *definition =
                arena_printf(trial->arena, " %s = PTHREAD_MUTEX_INITIALIZER", lock->name);
            vec_each(edit, trial->edits) {
                if (found->rule == RULE_DATA_RACE && side->action == ACTION_WRITE &&
                    strstr(edit->text, definition)) {
                    return true;
                }
            }
        }
    }
    return false;
}

// Static analysis can't tell that an object is freed only after its users are done.
static bool only_doubts_free(const Finding *candidate) {
    bool has_free = false;
    for (uint32_t i = 0; i < finding_place_count(candidate); i++) {
        const Side *place = finding_place(candidate, i);
        if (!place->frees && !place->held.count) {
            return false;
        }
        has_free |= place->frees;
    }
    return has_free;
}

// Static analysis sees paths that no run took, so its word counts against a repair of the same
// cause, and against any new way to get stuck.
static const char *object_to(Trial *trial, const Finding *found) {
    Arena *arena = trial->trials->workshop->arena;
    bool is_shown = found->evidence > EVIDENCE_CANDIDATE;
    if (!is_shown && (found->confidence == CONFIDENCE_LOW || only_doubts_free(found))) {
        return NULL;
    }
    const char *what = arena_printf(arena, "%s [%s, %s]", found->message,
                                    rule_info(found->rule)->id, evidence_name(found->evidence));
    if (findings_share_subject(found, trial->finding) ||
        (is_shown && (touches(trial, found) || is_half_guarded(trial, found)))) {
        const char *objection = arena_printf(arena, "a fault remains: %s", what);
        trial->doubt = objection;
        return is_shown || !trial->for_another ? objection : NULL;
    }
    vec_each(known, &trial->trials->known) {
        if (findings_share_subject(found, known)) {
            if (is_shown) {
                vec_push(arena, &trial->verdict.left, *known);
            }
            return NULL;
        }
    }
    return is_shown || found->rule == RULE_DEADLOCK || found->rule == RULE_LOCK_MISUSE
               ? arena_printf(arena, "it adds a fault: %s", what)
               : NULL;
}

static void run_checks(Trial *trial) {
    static Check *const checks[] = {compile, replay, search_nearby, confirm, explore, verify};
    Arena *arena = trial->trials->workshop->arena;
    Verdict *verdict = &trial->verdict;
    for (size_t i = 0; i < COUNT_OF(checks) && !verdict->objection; i++) {
        Report report = {trial->arena, .suppressions.overlay = trial->run.overlay};
        Error error;
        const char *passed = checks[i](trial, &report, &error);
        interrupt_deliver();
        verdict->objection = passed ? NULL : arena_strdup(arena, error.message);
        vec_push(trial->arena, &trial->passed, passed);
        vec_each(found, &report.findings) {
            verdict->objection = verdict->objection ? verdict->objection : object_to(trial, found);
        }
    }
    verdict->objection =
        verdict->objection || trial->is_decided ? verdict->objection : trial->doubt;
    verdict->checks = verdict->objection ? NULL : strings_join(arena, &trial->passed, "; ");
}

bool trial_run(const Trials *trials, const Finding *finding, const EditVec *edits, bool for_another,
               Verdict *verdict, Error *error) {
    Trial trial = {trials, arena_create(), finding, edits, *trials->target, trials->options->run};
    OriginalVec originals = originals_of(trials->workshop, edits);
    Overlay *overlay = overlay_create(error);
    bool done = overlay != NULL;
    vec_each(original, &originals) {
        done = done && overlay_add(overlay, original->path,
                                   edits_apply(trial.arena, original, edits), error);
    }
    trial.target = target_with_overlay(trial.arena, trials->target, overlay);
    trial.for_another = for_another;
    trial.run.overlay = overlay;
    trial.run.out_dir = trials->scratch;
    trial.run.cache_dir = trial.run.cache_dir ? trials->scratch : NULL;
    if (done) {
        run_checks(&trial);
    }
    *verdict = trial.verdict;
    overlay_destroy(overlay);
    arena_destroy(trial.arena);
    return done;
}

bool trials_begin(Trials *trials, Report *report, Error *error) {
    Arena *arena = report->arena;
    Trial trial = {trials, arena, .target = *trials->target, trials->options->run};
    Report explored = {arena};
    Report verified = {arena};
    trials->was_complete = report_is_complete(report);
    trials->was_strict = compile(&trial, report, error) != NULL;
    if (!explore(&trial, &explored, error)) {
        return false;
    }
    vec_each(found, &explored.findings) {
        bool is_new = found->evidence == EVIDENCE_CONFIRMED;
        vec_each(known, &report->findings) {
            is_new &= !findings_share_subject(found, known) &&
                      !(found->rule == known->rule && known->evidence == EVIDENCE_CONFIRMED &&
                        finding_touches_line(known, &found->sides.items[0].at));
        }
        if (is_new) {
            vec_push(arena, &report->findings, *found);
        }
    }
    verify(&trial, &verified, error);
    vec_append(arena, &trials->known, &report->findings);
    vec_append(arena, &trials->known, &explored.findings);
    vec_append(arena, &trials->known, &verified.findings);
    return true;
}
