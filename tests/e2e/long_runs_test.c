// Runs that can't be planned step by step: long ones, and those of a server with real clients.
#include "tests/support/programs.h"

SCRATCH_SUITE(long_runs);

// Over 400,000 events, which is what makes a trace long.
#define CHURN                                                                                     \
    "pthread_mutex_t busy; long sum;\n"                                                           \
    "void churn(void) { for (int i = 0; i < 120000; i++) { LOCK(&busy); sum++; UNLOCK(&busy); } " \
    "}\n"

Test(long_runs, a_race_is_proved_however_far_apart_its_accesses_lie) {
    build_program_as("a",
                     CHURN "int far;\n"
                           "void *early(void *a) { far = 1; churn(); return a; }\n"
                           "void *late(void *a) { churn();\n"
                           "  far = 2; return a; }\n"
                           "int main() { GO(t, early, 0); GO(u, late, 0); JOIN(t); JOIN(u); }",
                     "");
    Outcome outcome = run_heddle_on("confirm --format=sarif --exec ./a");
    cr_assert_str_eq(confirmed_subjects(outcome), "far");
    assert_status(replay_first_proof(outcome), 1);
}

Test(long_runs, so_is_a_deadlock) {
    build_program_as("a",
                     CHURN "void *early(void *a) { LOCK(&m);\n"
                           "  LOCK(&n); UNLOCK(&n); UNLOCK(&m); churn(); return a; }\n"
                           "void *late(void *a) { churn(); LOCK(&n);\n"
                           "  LOCK(&m); UNLOCK(&m); UNLOCK(&n); return a; }\n"
                           "int main() { GO(t, early, 0); GO(u, late, 0); JOIN(t); JOIN(u); }",
                     "");
    assert_status(run_heddle_on("record --exec ./a -o t"), 0);
    assert_contains(run_heddle_on("witness t --no-replay").output, "[deadlock, candidate]");
    Outcome outcome = run_heddle_on("witness t --format=sarif");
    cr_assert_str_eq(json_text_at(confirmed_results(outcome.output), "0.ruleId"), "deadlock");
    assert_status(replay_first_proof(outcome), 1);
}

Test(long_runs, what_changes_hands_under_a_lock_is_no_finding) {
    build_program_as("a",
                     CHURN "int *slot;\n"
                           "void *give(void *a) { int *job = malloc(4); *job = 1;\n"
                           "  LOCK(&m); slot = job; UNLOCK(&m); churn(); return a; }\n"
                           "void *take(void *a) { churn(); LOCK(&m); int *job = slot; UNLOCK(&m);\n"
                           "  if (job) ++*job; return a; }\n"
                           "int main() { GO(t, give, 0); GO(u, take, 0); JOIN(t); JOIN(u); }",
                     "");
    assert_status(run_heddle_on("record --exec ./a -o t"), 0);
    Outcome outcome = run_heddle_on("witness t --no-replay");
    assert_status(outcome, 0);
    assert_contains(outcome.errors, "too far apart");
}

Test(long_runs, a_cap_and_a_sample_say_what_they_left_out) {
    build_program_as("a",
                     CHURN "void *work(void *a) { churn(); churn(); return a; }\n"
                           "int main() { GO(t, work, 0); work(0); JOIN(t); }",
                     "");
    assert_contains(run_heddle_on("record --exec ./a -o t --max-trace 1").errors,
                    "a trace reached its limit");
    Outcome capped = run_heddle_on("witness t --no-replay");
    assert_status(capped, 3);
    assert_contains(capped.errors, "only the start of that run was analysed");
    assert_status(run_heddle_on("record --exec ./a -o t --sample 10"), 0);
    assert_contains(run_heddle_on("witness t --no-replay").errors, "--sample left out about 90%");
}

// The client is not built by heddle, and paces its requests by the real clock.
Test(long_runs, a_servers_race_is_steered_to_and_replays) {
    assert_status(
        run_heddle("cc", "-O2", copy_in("tests/cases/servers/stats_server.c"), "-o", "server"), 0);
    assert_status(run_command("cc", copy_in("tests/cases/servers/stats_load.c"), "-o", "load"), 0);
    Outcome outcome = run_heddle("confirm", "--format=sarif", "--exec", "./load ./server");
    cr_assert_str_eq(confirmed_subjects(outcome), "served", "%s", outcome.errors);
    const char *schedule =
        read_file(json_text_at(confirmed_results(outcome.output), "0.properties.schedule"));
    cr_assert_gt(json_length(json_at(parse_json(schedule), "posts")), 0);
    unsigned shown = 0;
    for (int i = 0; i < 5; i++) {
        shown += replay_first_proof(outcome).status == 1;
    }
    cr_assert_geq(shown, 4);

    assert_status(run_heddle("cc", "-O2", "-DREPAIRED", "stats_server.c", "-o", "server"), 0);
    assert_status(replay_first_proof(outcome), 0);
    assert_status(run_heddle("confirm", "--exec", "./load ./server"), 0);
}
