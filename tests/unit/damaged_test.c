// Inputs on which a reader once crashed, or took memory without bound. See docs/fuzzing.md.
#include "base/path.h"
#include "base/text.h"
#include "extract/formula.h"
#include "mc/spin/state_space.h"
#include "sarif/markdown/markdown.h"
#include "sarif/text/text_report.h"
#include "tests/support/support.h"

SCRATCH_SUITE(damaged);

// Of one process, with the site that stands for no place and one other.
static Model small_model(void) {
    Model model = {0};
    vec_push(test_arena(), &model.sites, (ModelSite){0});
    vec_push(test_arena(), &model.sites, (ModelSite){{"p.c", 1}, "main", "x"});
    vec_push(test_arena(), &model.process_names, "main");
    return model;
}

// The trail ends with its fault.
static Counterexample example_of(const Model *model, const char *output) {
    Trail trail = trail_parse(test_arena(), model, output);
    cr_assert(trail.events.count);
    Counterexample example = {trail, vec_last(&trail.events)};
    example.finding = counterexample_describe(test_arena(), model, &example, NULL);
    return example;
}

Test(damaged, a_verifier_prints_nothing) {
    Model model = small_model();
    cr_assert_eq(pan_read_output(test_arena(), &(PanResult){.output = ""}).count, 0);
    cr_assert_eq(trail_parse(test_arena(), &model, "").events.count, 0);
    cr_assert_eq(state_space_read(test_arena(), &model, "", NULL).moves.count, 0);
}

Test(damaged, a_negative_fault_is_no_event) {
    Model model = small_model();
    cr_assert(event_parse(&model, "@ 6 0 1 3\n", &(ModelEvent){0}));
    cr_assert(!event_parse(&model, "@ 6 0 1 -3\n", &(ModelEvent){0}));
}

Test(damaged, a_network_call_goes_in_an_unknown_way) {
    Model model = small_model();
    cr_assert(event_parse(&model, "@ 25 0 1 16777217\n", &(ModelEvent){0}));
    cr_assert(!event_parse(&model, "@ 25 0 1 2000000000\n", &(ModelEvent){0}));
}

Test(damaged, a_fault_at_no_place_is_reported) {
    Model model = small_model();
    Report report = {test_arena()};
    vec_push(test_arena(), &report.findings, example_of(&model, "@ 6 0 0 3\n").finding);
    assert_contains(text_render_findings(test_arena(), &report, false), "fails in `?`");
}

Test(damaged, a_step_from_no_place_is_drawn) {
    Model model = small_model();
    Report report = {test_arena()};
    const char *output = "@ 1 0 0 0\n@ 30 0 1 0\n@ 2 0 1 1\n@state 1 a\n@ 1 0 0 0\n@ 2 0 1 1\n";
    StateSpace space = state_space_read(test_arena(), &model, output, NULL);
    state_space_draw(&space, &model, NULL, &report);
    cr_assert_eq(report.graphs.count, 2);
    vec_each(graph, &report.graphs) {
        vec_each(node, &graph->nodes) {
            cr_assert_not_null(node->label);
        }
    }
    markdown_render(test_arena(), &report, NULL);
}

Test(damaged, a_chart_has_no_messages) {
    Model model = small_model();
    Counterexample example = example_of(&model, "@ 6 0 1 3\n");
    cr_assert_eq(messages_draw(test_arena(), &model, &example, &(StringVec){0}).edges.count, 0);
}

Test(damaged, a_long_chain_in_a_formula_is_refused_early) {
    Text text = {.arena = test_arena()};
    for (int i = 0; i < 2000; i++) {
        text_add(&text, "1 + ");
    }
    // The error would name this, had the parser got so far.
    text_add(&text, "unknown");
    Error error;
    cr_assert(!formula_parse(test_arena(), &(Program){0}, text.data, &(Formula){0}, &error));
    assert_contains(error.message, "too long");
}

Test(damaged, a_path_has_thousands_of_parts) {
    Text path = {.arena = test_arena()};
    text_add(&path, "/no-such-folder");
    while (path.length < 4000) {
        text_add_char(&path, '/');
    }
    cr_assert_str_eq(path_resolve(test_arena(), path.data), "/no-such-folder");
}
