// `heddle verify --engine pushdown` on whole programs.
#include "base/text.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(pushdown);

static Outcome run_pushdown(const char *words) {
    return run_verify(arena_printf(test_arena(), "--engine pushdown %s", words));
}

static Outcome run_paper(const char *name, const char *flags) {
    const char *file = copy_in(arena_printf(test_arena(), "tests/cases/papers/%s.c", name));
    return run_pushdown(arena_printf(test_arena(), "%s %s", file, flags));
}

static int tuples_of(Outcome outcome) {
    return json_object_get_int(
        json_at(parse_json(outcome.output), "runs.0.properties.stats.viewTuples"));
}

static void assert_confirmed(Outcome outcome, const char *rule) {
    assert_status(outcome, 1);
    cr_assert_str_eq(rules_found(outcome.output), rule);
    cr_assert_eq(json_length(confirmed_results(outcome.output)), 1, "%s", outcome.errors);
    assert_status(replay_first_proof(outcome), 1);
}

Test(pushdown, faults_take_the_published_numbers_of_contexts) {
    static const struct {
        const char *name;
        int contexts;
    } rows[] = {
        {"bluetooth_v1", 3}, {"bluetooth_v2", 5}, {"bluetooth_v3", 4}, {"recursive_walk", 3}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *enough = arena_printf(test_arena(), "--contexts %d", rows[i].contexts);
        Outcome fewer = run_paper(
            rows[i].name, arena_printf(test_arena(), "--contexts %d", rows[i].contexts - 1));
        assert_status(fewer, 0);
        assert_contains(fewer.output, "No run of at most");
        assert_confirmed(run_paper(rows[i].name, enough), "assertion");
        assert_status(run_paper(arena_printf(test_arena(), "%s_fixed", rows[i].name), enough), 0);
    }
}

Test(pushdown, only_eager_tuples_grow_with_the_values) {
    const char *name = "vector_value_fixed";
    cr_assert_eq(tuples_of(run_paper(name, "--contexts 3 -DBITS=1")),
                 tuples_of(run_paper(name, "--contexts 3 -DBITS=16")));
    cr_assert_geq(tuples_of(run_paper(name, "--contexts 3 -DBITS=5 --split eager")),
                  8 * tuples_of(run_paper(name, "--contexts 3 -DBITS=1 --split eager")));
    assert_confirmed(run_paper("vector_value", "--contexts 3 -DBITS=16"), "assertion");
}

Test(pushdown, the_other_rules_are_confirmed) {
    static const char *const rows[][2] = {{"threads/abba_transfer", "deadlock"},
                                          {"threads/stop_lost_wakeup", "lost-wakeup"},
                                          {"threads/ref_after_unlock", "use-after-free"},
                                          {"papers/rand_divide", "crash"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_confirmed(
            run_pushdown(copy_in(arena_printf(test_arena(), "tests/cases/%s.c", rows[i][0]))),
            rows[i][1]);
    }
}

Test(pushdown, recursion_on_a_wide_input_is_decided) {
    const char *file = copy_in("examples/gray_code.c");
    Outcome proof = run_pushdown(file);
    assert_status(proof, 0);
    assert_contains(proof.output, "The program is proved");
    assert_confirmed(run_pushdown(arena_printf(test_arena(), "%s -DBROKEN", file)), "assertion");
}

Test(pushdown, formulas_hold_or_break_across_recursion) {
    write_program("p.c", "int light;\n"
                         "void down(int n) { if (n) { down(n - 1); if (light == 3) light = 4; } }\n"
                         "void wander(void) { if (heddle_choose(2)) { wander(); wander(); } }\n"
                         "int main() { for (;;) {\n light = 1;\n DESCEND;\n light = 2;\n"
                         " if (heddle_choose(2))\n light = 0;\n} }");
    const char *ends = "p.c '-DDESCEND=down(heddle_choose(200))' --ltl";
    const char *answers = "'[] (light == 1 -> <> (light == 2))'";
    assert_status(run_pushdown(arena_printf(test_arena(), "%s %s", ends, answers)), 0);
    assert_status(run_pushdown(arena_printf(test_arena(), "%s '[] (light < 3)'", ends)), 0);
    assert_confirmed(run_pushdown(arena_printf(test_arena(), "%s '[] <> (light == 0)'", ends)),
                     "ltl");
    assert_confirmed(run_pushdown("p.c '-DDESCEND=wander()' --ltl '[] (light != 1)'"), "ltl");
    // Only a stack that grows for ever breaks this one.
    Outcome endless = run_pushdown(
        arena_printf(test_arena(), "p.c '-DDESCEND=wander()' --no-replay --ltl %s", answers));
    assert_status(endless, 1);
    assert_contains(endless.output, "goes round for ever, where `light` is 1");
}

Test(pushdown, a_fault_of_a_narrow_width_stays_modelled) {
    write_program("p.c", "int main() { int x = heddle_choose(100); assert(x + 100 >= 100); }");
    assert_status(run_pushdown("p.c"), 0);
    Outcome narrow = run_pushdown("p.c --bits 8");
    assert_status(narrow, 1);
    assert_contains(narrow.output, "once arithmetic wraps at 8 bits");
    cr_assert_eq(json_length(confirmed_results(narrow.output)), 0);
}

Test(pushdown, running_out_is_no_proof) {
    write_program("p.c", "int main() { unsigned a = rand(), b = rand();\n"
                         " assert(a * b != 1234567891u || a == 1 || b == 1); }");
    Outcome cramped = run_pushdown("p.c --memory 16");
    assert_status(cramped, 3);
    assert_contains(cramped.output, "needs more than 16 MB");
    Outcome hurried = run_pushdown("p.c --timeout 0.5");
    assert_status(hurried, 3);
    assert_contains(hurried.output, "ran out of time");
}

Test(pushdown, what_does_not_fit_is_named) {
    static const char *const rows[][2] = {
        {"int main() { assert(getpid() > 0); }", "`getpid`"},
        {"int main() { double d = rand(); assert(d * 2 >= d); }", "floating"},
        {"int main() { void **last = 0; for (;;) { void **p = malloc(8); *p = last; last = p; } }",
         "--heap"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_program("p.c", rows[i][0]);
        Outcome outcome = run_pushdown("p.c --heap 2");
        assert_status(outcome, 3);
        assert_contains(outcome.output, rows[i][1]);
    }
}

Test(pushdown, options_that_do_not_go_together_are_refused) {
    static const char *const rows[][2] = {
        {"--engine spin --contexts 2", "takes no option"},
        {"--contexts 2 --liveness", "needs --engine spin"},
        {"--contexts 0", "--contexts"},
        {"--split soon", "--split"},
        {"--not-null", "go with --function"},
    };
    write_program("p.c", "int main() {}");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = run_verify(arena_printf(test_arena(), "p.c %s", rows[i][0]));
        assert_status(outcome, 2);
        assert_contains(outcome.errors, rows[i][1]);
    }
}

Test(pushdown, the_automaton_and_the_contexts_are_drawn) {
    assert_status(run_paper("recursive_walk", "--no-replay --graphs pictures"), 1);
    assert_contains(read_file("pictures/automaton.dot"), "beneath a call of walk");
    assert_contains(read_file("pictures/contexts.dot"), "main.1 has run");
    assert_contains(read_file("pictures/contexts.dot"), "the fault, in main");
}
