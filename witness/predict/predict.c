#include "witness/predict/predict.h"

#include "base/utf8.h"
#include "witness/predict/checker.h"
#include "witness/predict/tidy.h"

enum {
    WINDOW = 2000,
    WIDE_WINDOW = 6000,
};

typedef struct {
    Arena *arena;
    const Model *model;
    Prediction *prediction;
    Solver *solver;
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

static Verdict ask(const Search *search, Arena *scratch, const Slice *slice, Query *query) {
    Prediction *prediction = search->prediction;
    Text dump = {.arena = search->arena};
    if (prediction->dumps) {
        describe_query(search, &slice->goal, &dump);
        query->dump = &dump;
    }
    size_t title_length = dump.length;
    Verdict verdict = solver_ask(search->solver, scratch, slice, query);
    prediction->query_count++;
    if (dump.length > title_length) {
        vec_push(search->arena, &prediction->queries, text_string(&dump));
    }
    if (verdict != VERDICT_FOUND) {
        return verdict;
    }
    IndexVec order = witness_tidy(scratch, slice, &query->order);
    if (witness_check(search->model, prediction->suspect->rule, &slice->goal, &order)) {
        prediction->rejected_count++;
        return VERDICT_UNDECIDED;
    }
    prediction->witness = (Witness){slice->goal};
    vec_append(search->arena, &prediction->witness.order, &order);
    return VERDICT_FOUND;
}

// Merging and windows are fast but can lose a witness, so a refusal is put again without them.
static Verdict try_goal(const Search *search, const Goal *goal) {
    Arena *scratch = arena_create();
    Slice slice = slice_cut(scratch, search->model, goal, WINDOW, false);
    Query query = {.merges_sections = true};
    Verdict verdict = ask(search, scratch, &slice, &query);
    if (verdict == VERDICT_IMPOSSIBLE && query.merged_any) {
        verdict = ask(search, scratch, &slice, &(Query){0});
    }
    if (verdict == VERDICT_IMPOSSIBLE && !slice.is_whole && search->prediction->is_aimed) {
        slice = slice_cut(scratch, search->model, goal, WIDE_WINDOW, true);
        verdict = ask(search, scratch, &slice, &(Query){.merges_sections = true});
    }
    arena_destroy(scratch);
    return verdict;
}

void predict(Arena *arena, const Model *model, Prediction *prediction) {
    Search search = {arena, model, prediction, solver_create(arena)};
    const Suspect *suspect = prediction->suspect;
    prediction->verdict = VERDICT_IMPOSSIBLE;
    while (prediction->next_goal < suspect->goal_count && prediction->verdict != VERDICT_FOUND) {
        const Goal *goal = &suspect->goals[prediction->next_goal];
        prediction->next_goal += prediction->is_aimed || suspect->goal_count <= 4 ? 1 : 2;
        Verdict verdict = try_goal(&search, goal);
        prediction->verdict = verdict == VERDICT_IMPOSSIBLE ? prediction->verdict : verdict;
    }
    solver_destroy(search.solver);
}
