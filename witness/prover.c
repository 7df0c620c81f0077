#include "witness/prover.h"

#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "core/causes.h"
#include "core/out_dir.h"
#include "witness/replay/describe.h"
#include "witness/replay/proof.h"
#include "witness/replay/steps.h"

enum {
    MOST_QUESTIONS = 2000, // Suspects put to the solver, for one trace.
    MOST_MISSES = 3,       // Witnesses of one cause that may fail to replay.
    MOST_REFUSALS = 2,
    CHEAP_MODEL = 200, // In nodes.
    MOST_TIMEOUTS = 4,
};

Namer prover_namer(const Prover *prover, Arena *arena, const Trace *trace) {
    return (Namer){arena, trace, prover->accesses,
                   prover->launcher ? prover->launcher->symbols : NULL};
}

Finding prover_describe(const Prover *prover, Arena *arena, const Trace *trace) {
    Namer namer = prover_namer(prover, arena, trace);
    return describe_fault(&namer);
}

static bool is_confirmed(const Prover *prover, const Finding *finding) {
    const Finding *known = causes_find(&prover->report->findings, finding);
    return known && known->evidence == EVIDENCE_CONFIRMED;
}

static void add_finding(Prover *prover, const Finding *finding) {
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
    Finding *merged = causes_add(report->arena, &report->findings, &finding);
    if (!proof->is_exact) {
        report_notice(report, NOTICE_WARNING, &finding.sides.items[0].at,
                      "the program does not run the same way twice, so the schedule for this "
                      "finding only steers it, and a replay may miss");
    }
    return merged->schedule || prover_save_schedule(prover, &proof->launch, merged, error);
}

bool prover_has_confirmed(const Prover *prover, const Trace *trace) {
    Arena *scratch = arena_create();
    Finding seen = prover_describe(prover, scratch, trace);
    bool has_confirmed = is_confirmed(prover, &seen);
    arena_destroy(scratch);
    return has_confirmed;
}

bool prover_take_fault(Prover *prover, const Launch *launch, const Trace *trace, Error *error) {
    Finding seen = prover_describe(prover, prover->report->arena, trace);
    if (report_suppresses(prover->report, &seen)) {
        return true;
    }
    if (!prover->launcher || is_confirmed(prover, &seen)) {
        add_finding(prover, &seen);
        return true;
    }
    progress_update(prover->progress, "replaying a %s", rule_info(seen.rule)->id);
    Arena *scratch = arena_create();
    Proof proof;
    bool done = proof_settle(prover->launcher, scratch, launch, trace, &proof, error);
    if (done && proof.trace.fault.kind) {
        done = confirm(prover, &proof, error);
    } else if (done) {
        add_finding(prover, &seen);
    }
    arena_destroy(scratch);
    return done;
}

// A crash before the first thread is no matter of scheduling.
static bool take_fault(Prover *prover, const Trace *trace, Error *error) {
    return !trace->fault.kind ||
           (trace->threads.count < 2 && trace->fault.kind != FAULT_DEADLOCK) ||
           prover_take_fault(prover, &(Launch){0}, trace, error);
}

bool prover_try(Prover *prover, const Launch *launch, Error *error) {
    Arena *scratch = arena_create();
    Trace trace;
    bool done = launch_run(prover->launcher, launch, scratch, &trace, NULL, error) &&
                take_fault(prover, &trace, error);
    arena_destroy(scratch);
    return done;
}

typedef struct {
    Prediction prediction;
    Finding sketch;
    Arena *arena; // The prediction's own, since each is made on some worker.
} Question;

typedef struct {
    Prover *prover;
    Arena *arena;
    const Model *model;
    Vec(Question) questions;
} Search;

static uint32_t *misses_of(Prover *prover, const Finding *finding) {
    return tally_of(prover->report->arena, &prover->misses, finding->subject,
                    strlen(finding->subject));
}

static uint32_t *refusals_of(const Search *search, const Finding *finding) {
    Text key = {.arena = search->arena};
    vec_each(side, &finding->sides) {
        text_printf(&key, "%s ", location_brief(search->arena, &side->at));
    }
    return tally_of(search->prover->report->arena, &search->prover->refusals, text_string(&key),
                    key.length);
}

// A cause that is proved needs no solver just to list more of its lines. A small trace costs
// little.
static Effort effort_for(const Search *search, const Finding *sketch, const Finding *known) {
    bool is_aimed = known && known->evidence != EVIDENCE_CONFIRMED;
    if (search->model->nodes.count > CHEAP_MODEL &&
        ((known && !is_aimed) ||
         *refusals_of(search, sketch) >= (is_aimed ? 2 * MOST_REFUSALS : MOST_REFUSALS))) {
        return EFFORT_CLOSURE;
    }
    return is_aimed ? EFFORT_AIMED : EFFORT_PLAIN;
}

static bool adds_nothing(const Finding *known, const Finding *sketch) {
    bool is_covered = known && known->evidence == EVIDENCE_CONFIRMED;
    vec_each(side, &sketch->sides) {
        is_covered = is_covered && finding_touches_line(known, &side->at);
    }
    return is_covered;
}

// Those that static analysis suspects too come first.
static void pose_questions(Search *search, const Suspects *suspects) {
    Prover *prover = search->prover;
    Namer namer = prover_namer(prover, search->arena, search->model->trace);
    Vec(Question) unaimed = {0};
    vec_each(suspect, &suspects->list) {
        Question question = {{suspect, .dumps = prover->dumps},
                             describe_goal(&namer, search->model, suspect->rule, suspect->goals)};
        const Finding *known = causes_find(&prover->report->findings, &question.sketch);
        question.prediction.effort = effort_for(search, &question.sketch, known);
        if (adds_nothing(known, &question.sketch) ||
            *misses_of(prover, &question.sketch) >= MOST_MISSES) {
            continue;
        }
        if (known) {
            vec_push(search->arena, &search->questions, question);
        } else {
            vec_push(search->arena, &unaimed, question);
        }
    }
    vec_append(search->arena, &search->questions, &unaimed);
    if (search->questions.count > MOST_QUESTIONS) {
        prover->unasked += search->questions.count - MOST_QUESTIONS;
        search->questions.count = MOST_QUESTIONS;
    }
}

static void answer_question(void *context, size_t index) {
    Search *search = context;
    Question *question = &search->questions.items[index];
    progress_update(search->prover->progress, "solving %zu of %u", index + 1,
                    search->questions.count);
    question->arena = arena_create();
    predict(question->arena, search->model, &question->prediction);
}

static bool replay_witness(Search *search, const Question *question, Error *error) {
    const Model *model = search->model;
    const Witness *witness = &question->prediction.witness;
    Launch launch = {.steps = steps_of_witness(search->arena, model, witness)};
    for (int side = 0; side < 2 && question->sketch.rule == RULE_DATA_RACE; side++) {
        const Event *target = model->nodes.items[witness->goal.targets[side]].event;
        launch.watched[side] = trace_site_location(model->trace, target->site);
    }
    progress_update(search->prover->progress, "replaying a witness for %s",
                    question->sketch.subject);
    return prover_try(search->prover, &launch, error);
}

// A witness that does not replay is doubtful, but another of the same lines may do better.
static bool take_answer(Search *search, Question *question, Error *error) {
    Prover *prover = search->prover;
    Prediction *prediction = &question->prediction;
    Namer namer = prover_namer(prover, prover->report->arena, search->model->trace);
    while (prediction->verdict == VERDICT_FOUND) {
        if (report_suppresses(prover->report, &question->sketch)) {
            return true;
        }
        if (is_confirmed(prover, &question->sketch)) {
            Finding same = describe_goal(&namer, search->model, question->sketch.rule,
                                         &prediction->witness.goal);
            add_finding(prover, &same);
            return true;
        }
        bool replays = prover->launcher && prover->launcher->timeout_count < MOST_TIMEOUTS;
        bool is_hopeless = *misses_of(prover, &question->sketch) >= MOST_MISSES;
        if (replays && !is_hopeless && !replay_witness(search, question, error)) {
            return false;
        }
        if (is_confirmed(prover, &question->sketch)) {
            return true;
        }
        Finding predicted =
            describe_witness(&namer, search->model, question->sketch.rule, &prediction->witness);
        bool is_refuted = replays && !prover->launcher->barren_end;
        predicted.confidence = is_refuted ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM;
        add_finding(prover, &predicted);
        prover->unreplayed += prover->launcher && !replays;
        if (!replays || ++*misses_of(prover, &question->sketch) >= MOST_MISSES) {
            return true;
        }
        predict(question->arena, search->model, prediction);
    }
    prover->undecided += prediction->verdict == VERDICT_UNDECIDED;
    ++*refusals_of(search, &question->sketch);
    return true;
}

static void note_gaps(Report *report, const Trace *trace, const Model *model) {
    if (trace->header.gaps & GAP_LIMIT || model->events_left) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "a run was too long to analyse whole, so only its start was; give the "
                      "program less work");
    }
    if (trace->header.gaps & GAP_SAMPLED) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "some lines touched shared memory so often that only their earlier accesses "
                      "were recorded");
    }
    if (trace->header.gaps & GAP_FOREIGN) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "a thread that the C library started ran the program's code, and was neither "
                      "scheduled nor recorded");
    }
    if (trace->header.other_processes) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "other processes started threads too, but only the first was recorded");
    }
}

bool prover_search(Prover *prover, const Trace *trace, Error *error) {
    Report *report = prover->report;
    report_count(report, "events", trace->events.count);
    prover->has_seen_threads |= trace->threads.count > 1;
    if (!take_fault(prover, trace, error)) {
        return false;
    }
    progress_update(prover->progress, "analysing %u events", trace->events.count);
    Arena *arena = arena_create();
    Search search = {prover, arena, model_build(arena, trace)};
    note_gaps(report, trace, search.model);
    Suspects suspects = suspects_find(arena, search.model);
    if (suspects.is_cut_short) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "a run took locks in too many orders to try every cycle of them");
    }
    pose_questions(&search, &suspects);
    pool_run(prover->workers, search.questions.count, answer_question, &search);
    bool done = true;
    vec_each(question, &search.questions) {
        done = done && take_answer(&search, question, error);
        report_count(report, "queries", question->prediction.query_count);
        report_count(report, "rejectedWitnesses", question->prediction.rejected_count);
        vec_each(query, &question->prediction.queries) {
            vec_push(report->arena, &prover->queries, arena_strdup(report->arena, *query));
        }
        arena_destroy(question->arena);
    }
    arena_destroy(arena);
    return done;
}

void prover_finish(Prover *prover) {
    Report *report = prover->report;
    if (prover->launcher) {
        report_count(report, "schedules", prover->launcher->run_count);
    }
    if (prover->launcher && prover->launcher->barren_end && prover->has_seen_threads) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "run again, the program %s without starting a thread; give it a job that can "
                      "be repeated, and any input with --stdin",
                      prover->launcher->barren_end);
    }
    if (prover->undecided) {
        report_notice(report, NOTICE_WARNING, NULL, "the solver left %s undecided",
                      counted(report->arena, prover->undecided, "suspect"));
    }
    if (prover->unasked) {
        report_notice(report, NOTICE_SKIPPED, NULL, "%s past the first %d of a run went untried",
                      counted(report->arena, prover->unasked, "suspect"), MOST_QUESTIONS);
    }
    if (prover->unreplayed) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "runs keep reaching the time limit, so %s went without a replay; raise "
                      "--timeout",
                      counted(report->arena, prover->unreplayed, "prediction"));
    }
}
