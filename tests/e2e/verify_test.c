// `heddle verify`: its verdicts, and their replays.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(verify);

#define COUNTER                                                                     \
    "#include <assert.h>\n#include <pthread.h>\n"                                   \
    "static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\nstatic int total;\n" \
    "static void *add(void *unused) {\n"                                            \
    "    for (int i = 0; i < ROUNDS; i++) {\n"                                      \
    "        pthread_mutex_lock(&lock);\n        total = total * 3 + i;\n"          \
    "        pthread_mutex_unlock(&lock);\n    }\n    return unused;\n}\n"          \
    "int main(void) {\n    pthread_t one, two;\n"                                   \
    "    pthread_create(&one, 0, add, 0);\n    pthread_create(&two, 0, add, 0);\n"  \
    "    pthread_join(one, 0);\n    pthread_join(two, 0);\n"                        \
    "    assert(total != FORBIDDEN);\n    return 0;\n}\n"

typedef struct {
    char file[48], flags[24];
} Case;

ParameterizedTestParameters(verify, case_is_judged_alike_with_and_without_reduction) {
    static Case cases[] = {
        {"threads/private_mutex"},
        {"threads/private_mutex_fixed"},
        {"threads/rdlock_write"},
        {"threads/rdlock_write_fixed"},
        {"threads/stripe_wrong_lock"},
        {"threads/stripe_wrong_lock_fixed"},
        {"threads/abba_callback"},
        {"threads/abba_callback_fixed"},
        {"threads/conn_limit_fixed"},
        {"threads/ref_after_unlock_fixed"},
        {"threads/stop_lost_wakeup_fixed"},
        {"threads/leak_on_enomem_fixed", "--faults alloc"},
        {"threads/abba_transfer"},
        {"threads/sleep_hides_race"},
        {"threads/ok_gate_lock"},
        {"threads/ok_three_lock_ring"},
        {"threads/ok_refcount_fence"},
        {"threads/ok_pool_handoff"},
        {"papers/rand_divide"},
        {"papers/rand_divide_fixed"},
        {"papers/bank"},
        {"papers/bank_fixed"},
        {"papers/vector_fixed"},
        {"papers/bluetooth_v1"},
        {"papers/bluetooth_v1_fixed"},
        {"papers/bluetooth_v2"},
        {"papers/bluetooth_v2_fixed"},
        {"papers/bluetooth_v3"},
        {"papers/bluetooth_v3_fixed"},
        {"verify/ok_primitives"},
        {"verify/early_timeout"},
        {"verify/cycle_beside_poller"},
        {"verify/hidden_alias"},
    };
    return cr_make_param_array(Case, cases, COUNT_OF(cases));
}

static void assert_same_unreduced(const char *words) {
    Outcome reduced = run_verify(arena_printf(test_arena(), "%s --no-replay", words));
    Outcome plain = run_verify(arena_printf(test_arena(), "%s --no-replay --no-reduce", words));
    assert_status(plain, reduced.status);
    cr_assert_str_eq(rules_found(plain.output), rules_found(reduced.output), "%s: %s, but %s",
                     words, rules_found(plain.output), rules_found(reduced.output));
}

ParameterizedTest(Case *row, verify, case_is_judged_alike_with_and_without_reduction) {
    Arena *arena = test_arena();
    assert_verified_as_marked(arena_printf(arena, "tests/cases/%s.c", row->file), row->flags);
    if (!IS_SANITIZED) {
        assert_same_unreduced(
            arena_printf(arena, "%s.c %s", strchr(row->file, '/') + 1, row->flags));
    }
}

// The marks of these name the cause, and a replay names what it saw.
Test(verify, faults_behind_a_marked_cause_are_confirmed) {
    static const char *const rows[][3] = {
        {"tests/cases/threads/conn_limit.c", "", "assertion"},
        {"tests/cases/threads/locked_check_then_act.c", "", "assertion"},
        {"tests/cases/threads/ref_after_unlock.c", "", "use-after-free"},
        {"tests/cases/threads/stop_lost_wakeup.c", "", "lost-wakeup"},
        {"tests/cases/threads/leak_on_enomem.c", "--faults alloc", "deadlock"},
        {"tests/cases/papers/vector.c", "", "assertion"},
        {"examples/rules/livelock.c", "--liveness", "livelock"},
        {"examples/rules/starvation.c", "--liveness", "starvation"},
        {"examples/rules/ltl.c", "--ltl '[] (stock >= 0)'", "ltl"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *words = arena_printf(test_arena(), "%s %s", copy_in(rows[i][0]), rows[i][1]);
        Outcome outcome = run_verify(words);
        assert_status(outcome, 1);
        assert_lacks(outcome.output, "only modelled");
        assert_contains(rules_found(outcome.output), rows[i][2]);
        const char *schedule =
            json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
        assert_status(run_heddle("replay", "--strict", schedule), 1);
        assert_same_unreduced(words);
    }
}

Test(verify, a_formula_may_need_a_cycle) {
    write_file("counter.c", COUNTER);
    assert_status(run_verify("counter.c -DROUNDS=2 -DFORBIDDEN=-1 --ltl '<> (total > 0)'"), 0);
    Outcome outcome = run_verify("counter.c -DROUNDS=2 -DFORBIDDEN=-1 --ltl '<> [] (total == 10)'");
    assert_status(outcome, 1);
    cr_assert_str_eq(rules_found(outcome.output), "ltl");
}

Test(verify, a_bad_formula_is_named) {
    write_file("counter.c", COUNTER);
    static const char *const formulas[] = {"[] (missing > 0)", "[] (total >", "} c_code { x"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        Outcome outcome =
            run_heddle("verify", "counter.c", "-DROUNDS=1", "-DFORBIDDEN=1", "--ltl", formulas[i]);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, "--ltl");
    }
}

Test(verify, every_search_finds_the_fault_but_only_whole_ones_prove) {
    write_file("counter.c", COUNTER);
    static const char *const searches[] = {"bfs", "bitstate", "swarm"};
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        const char *words =
            arena_printf(test_arena(), "counter.c -DROUNDS=2 --search %s", searches[i]);
        Outcome outcome = run_verify(arena_printf(test_arena(), "%s -DFORBIDDEN=10", words));
        cr_assert_eq(json_length(confirmed_results(outcome.output)), 1, "%s", searches[i]);
        assert_status(run_verify(arena_printf(test_arena(), "%s -DFORBIDDEN=-1", words)),
                      i ? 3 : 0);
    }
}

Test(verify, a_bound_that_cuts_the_search_is_named) {
    write_file("counter.c", COUNTER);
    static const char *const rows[][2] = {
        {"--timeout 1", "the time ran out"},
        {"--memory 40", "40 MB of memory ran out"},
        {"--memory 40 --search bfs", "40 MB of memory ran out"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = run_verify(
            arena_printf(test_arena(), "counter.c -DROUNDS=40 -DFORBIDDEN=total+1 %s", rows[i][0]));
        assert_status(outcome, 3);
        assert_contains(outcome.output, rows[i][1]);
        assert_lacks(outcome.output, "is proved");
    }
}

Test(verify, an_unknown_call_is_named_and_can_be_modelled) {
    write_file("sensor.c", "#include <assert.h>\nint read_sensor(void);\n"
                           "int main(void) {\n    assert(read_sensor() != 2);\n    return 0;\n}\n");
    write_file("model.c",
               "#include \"heddle.h\"\nint read_sensor(void) { return heddle_choose(3); }\n");
    Outcome outcome = run_heddle("verify", "sensor.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "sensor.c:4");
    assert_contains(outcome.errors, "`read_sensor` has no model");
    outcome = run_verify("sensor.c --harmless read_sensor");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "`read_sensor` taken as harmless");
    outcome = run_verify("sensor.c --model model.c");
    cr_assert_eq(json_length(confirmed_results(outcome.output)), 1);
}

Test(verify, a_comment_hides_a_fault_and_the_verdict_says_so) {
    write_file("hits.c",
               "#include <pthread.h>\nstatic int hits;\n"
               "static void *count(void *unused) {\n"
               "    hits++; // heddle: ignore[data-race] an estimate\n    return unused;\n}\n"
               "int main(void) {\n    pthread_t other;\n    pthread_create(&other, 0, count, 0);\n"
               "    count(0);\n    return pthread_join(other, 0);\n}\n");
    Outcome outcome = run_verify("hits.c");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "but for those that comments hide");
}

Test(verify, graphs_show_states_and_automata_in_the_users_names) {
    assert_status(
        run_heddle("verify", copy_in("tests/cases/threads/abba_callback.c"), "--graphs", "g"), 1);
    assert_contains(read_file("g/states.dot"), "deadlock");
    assert_contains(read_file("g/thread-client_rx.dot"), "locks c->lock");
    assert_contains(read_file("g/states.svg"), "</svg>");
    write_file("counter.c", COUNTER);
    assert_status(
        run_heddle("verify", "counter.c", "-DROUNDS=5", "-DFORBIDDEN=-1", "--graphs", "g"), 0);
    assert_contains(read_file("g/states.dot"), "other states");
}

Test(verify, a_plain_program_extracts_to_pure_promela_that_stock_spin_runs) {
    write_file("counter.c", COUNTER);
    assert_status(run_heddle("extract", "counter.c", "-DROUNDS=2", "-DFORBIDDEN=10", "-o", "model"),
                  0);
    const char *model = read_file("model/model.pml");
    assert_contains(model, "proctype add___thread");
    assert_contains(model, "int g_total");
    assert_contains(model, "counter.c:8  total = total * 3 + i;");
    const char *expanded = run_command("cc", "-E", "-xc", "model/model.pml").output;
    assert_contains(expanded, "proctype");
    assert_lacks(expanded, "c_code");
    assert_lacks(expanded, "c_expr");
    assert_contains(run_command("make", "-C", "model", "CFLAGS=-O0").output, "assertion violated");
    assert_contains(run_command("make", "-C", "model", "trail").output, "@ 6 0 ");
}

Test(verify, the_code_of_a_model_is_no_part_of_the_project) {
    copy_in("examples/transfer.c");
    assert_status(run_heddle("verify"), 1);
    assert_status(run_heddle("extract", "-o", "model"), 0);
    assert_contains(run_heddle("check").output, "1 candidate (1 file, ");
}

Test(verify, extract_leaves_the_users_files_alone) {
    write_file("counter.c", COUNTER);
    write_file("model/Makefile", "mine\n");
    assert_status(run_heddle("extract", "counter.c", "-DROUNDS=1", "-DFORBIDDEN=1", "-o", "model"),
                  2);
    cr_assert_str_eq(read_file("model/Makefile"), "mine\n");
    cr_assert(!file_exists("model/model.pml"));
}
