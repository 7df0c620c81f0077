#include "witness/questions.h"

#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "core/causes.h"
#include "witness/replay/describe.h"
#include "witness/replay/harm.h"
#include "witness/replay/proof.h"
#include "witness/replay/steps.h"

enum {
    MOST_QUESTIONS = 2000, // Suspects put to the solver, for one window.
    MOST_MISSES = 3,       // Witnesses of one cause that may fail to replay.
    MOST_REFUSALS = 2,
    CHEAP_MODEL = 200, // In nodes, as is the next.
    DEAR_MODEL = 1000,
    MOST_AIMED =
        3, // Questions about one cause in dear models. Twice as many then get a plain effort.
    MOST_TIMEOUTS = 4,
    MOST_HARM_REPLAYS = 24,
    MOST_SLOW_REPLAYS = 6,   // After which the witnesses of a slow program share steered runs.
    MOST_LEAD_QUERIES = 150, // Where steering decides anyway.
};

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
    Tally closed_causes; // By subject: questions that are sure to have a witness.
} Search;

static uint32_t *misses_of(Prover *prover, const Finding *finding) {
    return tally_of(prover->report->arena, &prover->misses, finding->subject,
                    strlen(finding->subject));
}

static uint32_t *tally_by_lines(const Search *search, Tally *tally, const Finding *finding) {
    Text key = {.arena = search->arena};
    text_printf(&key, "%d", finding->rule);
    vec_each(side, &finding->sides) {
        text_printf(&key, " %s", location_brief(search->arena, &side->at));
    }
    return tally_of(search->prover->report->arena, tally, text_string(&key), key.length);
}

static bool plans_steps(const Search *search) {
    const Prover *prover = search->prover;
    const Trace *trace = search->model->trace;
    return prover->launcher && !trace->preamble_count && !trace_talks_to_others(trace) &&
           (!launcher_is_slow(prover->launcher) || prover->planned_replays < MOST_SLOW_REPLAYS);
}

// A cause that is proved needs no solver just to list more of its lines. A small trace costs
// little.
static Effort effort_for(const Search *search, const Finding *sketch, const Finding *known) {
    Prover *prover = search->prover;
    bool is_aimed = known && known->evidence != EVIDENCE_CONFIRMED;
    bool is_costly = search->model->nodes.count > CHEAP_MODEL;
    bool is_steered = prover->launcher && !plans_steps(search);
    if (is_costly && ((known && !is_aimed) || rule_is_harm(sketch->rule) ||
                      *tally_by_lines(search, &prover->refusals, sketch) >=
                          (is_aimed && !is_steered ? 2 * MOST_REFUSALS : MOST_REFUSALS) ||
                      (is_steered && prover->lead_queries++ >= MOST_LEAD_QUERIES))) {
        return EFFORT_CLOSURE;
    }
    if (!is_aimed || is_steered) {
        return EFFORT_PLAIN;
    }
    // One `free` of an object makes suspects of all the lines that use it.
    uint32_t *asked = tally_of(prover->report->arena, &prover->aimed_questions, known->subject,
                               strlen(known->subject));
    *asked += search->model->nodes.count > DEAR_MODEL;
    return *asked <= MOST_AIMED       ? EFFORT_AIMED
           : *asked <= 3 * MOST_AIMED ? EFFORT_PLAIN
                                      : EFFORT_CLOSURE;
}

static bool adds_nothing(const Search *search, const Finding *known, const Finding *sketch) {
    bool is_covered = known && known->evidence == EVIDENCE_CONFIRMED;
    vec_each(side, &sketch->sides) {
        is_covered = is_covered && finding_touches_line(known, &side->at);
    }
    return is_covered || *tally_by_lines(search, &search->prover->settled, sketch);
}

static IntMap flagged_lines(const Search *search, const Suspects *suspects,
                            const Detector *detector) {
    IntMap flagged = {0};
    vec_each(meeting, detector_meetings(detector)) {
        uint32_t first = suspects->site_lines[meeting->events[0].site];
        uint32_t second = suspects->site_lines[meeting->events[1].site];
        if (meeting->is_flagged) {
            int_map_put(search->arena, &flagged, pair_key(first, second), true);
            int_map_put(search->arena, &flagged, pair_key(second, first), true);
        }
    }
    return flagged;
}

static bool passes_filter(const Search *search, const Suspects *suspects, const IntMap *flagged,
                          const Suspect *suspect) {
    const Node *nodes = search->model->nodes.items;
    const Goal *goal = suspect->goals;
    if (suspect->rule == RULE_ORDER_VIOLATION) {
        return name_is_critical(search->prover->accesses, search->model->trace,
                                nodes[goal->victim].event);
    }
    return suspect->rule != RULE_DATA_RACE || !search->prover->shows_alarms ||
           int_map_get(flagged,
                       pair_key(suspects->site_lines[nodes[goal->targets[0]].event->site],
                                suspects->site_lines[nodes[goal->targets[1]].event->site]),
                       NULL);
}

static Finding describe_suspect(const Namer *namer, const Model *model, Rule rule,
                                const Goal *goal) {
    return rule_is_harm(rule) ? harm_describe(namer, model, rule, goal)
                              : describe_goal(namer, model, rule, goal);
}

// A cause needs only one story, and without replays its other witnesses just add their lines.
static bool only_adds_lines(Search *search, const Question *question, const Finding *known) {
    const Finding *sketch = &question->sketch;
    if (sketch->rule != RULE_DATA_RACE) {
        return rule_is_harm(sketch->rule) && !plans_steps(search);
    }
    if (plans_steps(search) || (known && known->evidence >= EVIDENCE_PREDICTED)) {
        return known &&
               known->evidence >= (plans_steps(search) ? EVIDENCE_CONFIRMED : EVIDENCE_PREDICTED);
    }
    uint32_t *closed =
        tally_of(search->arena, &search->closed_causes, sketch->subject, strlen(sketch->subject));
    bool is_told = *closed > 0;
    *closed += question->prediction.suspect->is_closed;
    return is_told;
}

// Those that static analysis suspects too come first.
static void pose_questions(Search *search, const Suspects *suspects, const Detector *detector) {
    Prover *prover = search->prover;
    Namer namer = prover_namer(prover, search->arena, search->model->trace);
    IntMap flagged = flagged_lines(search, suspects, detector);
    Vec(Question) unaimed = {0};
    vec_each(suspect, &suspects->list) {
        if (!passes_filter(search, suspects, &flagged, suspect)) {
            continue;
        }
        Question question = {
            {suspect, .dumps = prover->dumps && !rule_is_harm(suspect->rule)},
            describe_suspect(&namer, search->model, suspect->rule, suspect->goals)};
        const Finding *known = causes_find(&prover->report->findings, &question.sketch);
        if (adds_nothing(search, known, &question.sketch) ||
            *misses_of(prover, &question.sketch) >= MOST_MISSES) {
            continue;
        }
        question.prediction.effort =
            suspect->is_closed && !plans_steps(search) && search->model->nodes.count > CHEAP_MODEL
                ? EFFORT_CLOSURE
                : effort_for(search, &question.sketch, known);
        question.prediction.drops_order = only_adds_lines(search, &question, known);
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

// `*fault` receives what the run showed, if that is confirmed.
static bool replay_witness(Search *search, const Question *question, Finding **fault,
                           Error *error) {
    const Model *model = search->model;
    const Witness *witness = &question->prediction.witness;
    Rule rule = question->sketch.rule;
    Launch launch = {steps_of_witness(search->arena, model, rule, witness),
                     .process = model->trace->process, .expected = fault_of_rule(rule)};
    for (int side = 0; side < 2 && rule == RULE_DATA_RACE; side++) {
        const Event *target = model->nodes.items[witness->goal.targets[side]].event;
        launch.watched[side] = trace_site_location(model->trace, target->site);
    }
    progress_update(search->prover->progress, "replaying a witness for %s",
                    question->sketch.subject);
    search->prover->planned_replays++;
    return prover_try(search->prover, &launch, fault, error);
}

static void add_lead(Search *search, const Question *question, const Finding *predicted) {
    Prover *prover = search->prover;
    Namer namer = prover_namer(prover, prover->report->arena, search->model->trace);
    const Goal *goal = &question->prediction.witness.goal;
    Lead lead = {*predicted, .strength = rule_is_harm(predicted->rule) ? LEAD_WEAK : LEAD_STRONG};
    if (rule_is_harm(predicted->rule)) {
        vec_push(namer.arena, &lead.posts, harm_post(&namer, search->model, goal));
    }
    for (uint32_t i = 0; !rule_is_harm(predicted->rule) && i < goal->count; i++) {
        vec_push(namer.arena, &lead.posts,
                 (Post){name_site(&namer, search->model->nodes.items[goal->targets[i]].event->site),
                        predicted->rule == RULE_DEADLOCK ? BEFORE_NESTED_LOCK : BEFORE_ACCESS});
    }
    leads_add(prover->report, &prover->leads, lead);
}

// An order that is only odd is doubtful, and one that a replay has found harmless is mostly not
// worth a word.
static bool take_harm(Search *search, const Question *question, Error *error) {
    Prover *prover = search->prover;
    Namer namer = prover_namer(prover, prover->report->arena, search->model->trace);
    Rule rule = question->sketch.rule;
    const Goal *goal = &question->prediction.witness.goal;
    Finding harm = harm_describe(&namer, search->model, rule, goal);
    const uint32_t nodes[] = {goal->victim, goal->rival, goal->opener};
    for (uint32_t i = 0; i < harm.sides.count && i < COUNT_OF(nodes); i++) {
        describe_held_locks(&namer, search->model, nodes[i], &harm.sides.items[i]);
    }
    ++*tally_by_lines(search, &prover->settled, &question->sketch);
    bool replays = plans_steps(search) && prover->launcher->timeout_count < MOST_TIMEOUTS &&
                   prover->harm_replays++ < MOST_HARM_REPLAYS;
    Finding *fault = NULL;
    if (replays && !replay_witness(search, question, &fault, error)) {
        return false;
    }
    if (fault) {
        harm_explain(namer.arena, &harm, fault);
    } else if (!replays || rule == RULE_ATOMICITY_VIOLATION) {
        harm.confidence =
            rule == RULE_USE_AFTER_FREE && !prover->launcher ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
        prover_add(prover, &harm);
    }
    if (prover->launcher && !replays) {
        add_lead(search, question, &harm);
    }
    return true;
}

// A witness that does not replay is doubtful, but another of the same lines may do better.
static bool take_witness(Search *search, const Question *question, bool *is_settled, Error *error) {
    Prover *prover = search->prover;
    Namer namer = prover_namer(prover, prover->report->arena, search->model->trace);
    const Witness *witness = &question->prediction.witness;
    *is_settled = true;
    if (prover_has_cause(prover, &question->sketch)) {
        Finding same = describe_goal(&namer, search->model, question->sketch.rule, &witness->goal);
        prover_add(prover, &same);
        return true;
    }
    bool may_run = prover->launcher && prover->launcher->timeout_count < MOST_TIMEOUTS;
    bool replays = may_run && plans_steps(search);
    bool is_hopeless = *misses_of(prover, &question->sketch) >= MOST_MISSES;
    if (replays && !is_hopeless && !replay_witness(search, question, NULL, error)) {
        return false;
    }
    if (prover_has_cause(prover, &question->sketch) ||
        report_suppresses(prover->report, &question->sketch)) {
        return true;
    }
    Finding predicted = describe_witness(&namer, search->model, question->sketch.rule, witness);
    predicted.confidence =
        replays && !prover->launcher->barren_end ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM;
    prover_add(prover, &predicted);
    prover->unreplayed += prover->launcher && !may_run;
    if (may_run && (!replays || !target_is_built_by_heddle(&prover->launcher->target))) {
        add_lead(search, question, &predicted);
    }
    *tally_by_lines(search, &prover->settled, &question->sketch) += !replays;
    *is_settled = !replays || ++*misses_of(prover, &question->sketch) >= MOST_MISSES;
    return true;
}

static bool take_answer(Search *search, Question *question, Error *error) {
    Prover *prover = search->prover;
    Prediction *prediction = &question->prediction;
    while (prediction->verdict == VERDICT_FOUND) {
        bool is_settled = false;
        if (report_suppresses(prover->report, &question->sketch)) {
            return true;
        }
        if (rule_is_harm(question->sketch.rule)) {
            return take_harm(search, question, error);
        }
        bool done = take_witness(search, question, &is_settled, error);
        if (!done || is_settled) {
            return done;
        }
        predict(question->arena, search->model, prediction);
    }
    prover->undecided += prediction->verdict == VERDICT_UNDECIDED;
    *tally_by_lines(search, &prover->refusals, &question->sketch) +=
        prediction->effort != EFFORT_CLOSURE;
    return true;
}

bool questions_settle(Prover *prover, const Trace *window, const Detector *detector, Error *error) {
    Report *report = prover->report;
    Arena *arena = arena_create();
    Search search = {prover, arena, model_build(arena, window)};
    if (search.model->events_left) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "a part of a run had too many threads or too finely shared memory to analyse "
                      "whole; give the program less work");
    }
    Suspects suspects = suspects_find(arena, search.model);
    if (suspects.is_cut_short) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "a run took locks in too many orders to try every cycle of them");
    }
    if (prover->predicts_harm) {
        suspects_add_harms(&suspects);
    }
    pose_questions(&search, &suspects, detector);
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
