#include "witness/predict/predict.h"

#include "base/utf8.h"
#include "witness/predict/checker.h"
#include "witness/predict/closure.h"
#include "witness/predict/tidy.h"

enum {
    WINDOW = 2000,
    WIDE_WINDOW = 6000,
    // A smaller model goes straight to the solver, which answers it at once and misses nothing.
    SMALL_MODEL = 500,
    // The open nodes of all the queries for one suspect. Most suspects are impossible, and proving
    // that at every sighting would take most of heddle's time.
    BUDGET = 1500,
    AIMED_BUDGET = 12000,
};

typedef struct {
    Arena *arena;
    const Model *model;
    Prediction *prediction;
    Solver *solver;
    int64_t budget;
} Search;

static void describe_query(const Search *search, const Goal *goal, Text *dump) {
    const Trace *trace = search->model->trace;
    Text title = {.arena = search->arena};
    text_printf(&title, "; %s:", rule_info(search->prediction->suspect->rule)->id);
    for (uint32_t i = 0; i < goal->count; i++) {
        const Node *node = &search->model->nodes.items[goal->targets[i]];
        Location at = trace_site_location(trace, node->event->site);
        text_printf(&title, "%s %s at %s", i ? "," : "", trace->threads.items[node->thread].name,
                    location_brief(search->arena, &at));
    }
    for (const char *next = utf8_printable(search->arena, title.data); *next; next++) {
        text_add_char(dump, *next == '\n' ? ' ' : *next);
    }
    text_add(dump,
             "\n; THREAD_N is the place of that thread's Nth event, which runs if it is below "
             "`cut`.\n");
}

static Verdict take_order(const Search *search, Arena *scratch, const Slice *slice,
                          const IndexVec *found) {
    Prediction *prediction = search->prediction;
    IndexVec order =
        (prediction->drops_order ? witness_complete : witness_tidy)(scratch, slice, found);
    if (witness_check(search->model, prediction->suspect->rule, &slice->goal, &order)) {
        prediction->rejected_count++;
        return VERDICT_UNDECIDED;
    }
    prediction->witness = (Witness){slice->goal};
    if (!prediction->drops_order) {
        vec_append(search->arena, &prediction->witness.order, &order);
    }
    return VERDICT_FOUND;
}

static Verdict ask(Search *search, Arena *scratch, const Slice *slice, Query *query) {
    Prediction *prediction = search->prediction;
    Text dump = {.arena = search->arena};
    if (prediction->dumps) {
        describe_query(search, &slice->goal, &dump);
        query->dump = &dump;
    }
    size_t title_length = dump.length;
    Verdict verdict = solver_ask(search->solver, scratch, slice, query);
    prediction->query_count++;
    search->budget -= slice->open.count;
    if (dump.length > title_length) {
        vec_push(search->arena, &prediction->queries, text_string(&dump));
    }
    return verdict == VERDICT_FOUND ? take_order(search, scratch, slice, &query->order) : verdict;
}

// Merging and windows are fast but can lose a witness, so a refusal is put again without them.
static Verdict solve_goal(Search *search, const Goal *goal) {
    Arena *scratch = arena_create();
    Slice slice = slice_cut(scratch, search->model, goal, WINDOW, false);
    Query query = {.merges_sections = true};
    Verdict verdict = ask(search, scratch, &slice, &query);
    if (verdict == VERDICT_IMPOSSIBLE && query.merged_any && search->budget > slice.open.count) {
        verdict = ask(search, scratch, &slice, &(Query){0});
    }
    if (verdict == VERDICT_IMPOSSIBLE && !slice.is_whole && search->budget > slice.open.count) {
        slice = slice_cut(scratch, search->model, goal, WIDE_WINDOW, true);
        verdict = ask(search, scratch, &slice, &(Query){.merges_sections = true});
    }
    arena_destroy(scratch);
    return verdict;
}

static Verdict close_goal(Search *search, const Goal *goal) {
    Arena *scratch = arena_create();
    Slice slice;
    Verdict verdict = VERDICT_IMPOSSIBLE;
    if (closure_find(scratch, search->model, goal, &slice)) {
        if (search->prediction->dumps) {
            solve_goal(search, goal);
        }
        verdict = take_order(search, scratch, &slice, &slice.open);
    }
    arena_destroy(scratch);
    return verdict;
}

void predict(Arena *arena, const Model *model, Prediction *prediction) {
    Search search = {arena, model, prediction, solver_create(arena),
                     prediction->effort == EFFORT_AIMED ? AIMED_BUDGET : BUDGET};
    const Suspect *suspect = prediction->suspect;
    bool solves = prediction->effort != EFFORT_CLOSURE;
    prediction->verdict = VERDICT_IMPOSSIBLE;
    if (prediction->drops_order && suspect->is_closed && !prediction->dumps &&
        model->nodes.count > SMALL_MODEL && !prediction->goals_closed++) {
        prediction->verdict = VERDICT_FOUND;
        prediction->witness = (Witness){suspect->goals[0]};
    }
    while ((model->nodes.count > SMALL_MODEL || !solves) && prediction->verdict != VERDICT_FOUND &&
           prediction->goals_closed < suspect->goal_count) {
        prediction->verdict = close_goal(&search, &suspect->goals[prediction->goals_closed++]);
    }
    while (solves && prediction->verdict != VERDICT_FOUND && search.budget > 0 &&
           prediction->goals_solved < suspect->goal_count) {
        Verdict verdict = solve_goal(&search, &suspect->goals[prediction->goals_solved++]);
        prediction->verdict = verdict == VERDICT_IMPOSSIBLE ? prediction->verdict : verdict;
    }
    solver_destroy(search.solver);
}
