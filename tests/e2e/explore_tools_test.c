// What goes with `heddle explore`: a search from a state, listeners, shards, and the debugger.
#include <unistd.h>

#include "base/path.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(explore_tools);

static const char *first_schedule(const char *words) {
    return json_text_at(confirmed_results(run_explore(words).output), "0.properties.schedule");
}

Test(explore_tools, a_search_from_a_trace_lists_accesses_and_marks_racy_states) {
    copy_in("tests/cases/papers/bank.c");
    assert_status(run_heddle("record", "bank.c", "-o", "bank.trace"), 0);
    Outcome outcome = run_heddle("explore", "--from", "bank.trace", "--depth=4",
                                 "--watch=bank_total", "--graphs=pictures");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "[data-race, confirmed]");
    assert_contains(outcome.output, "every way to take the next 4 turns");
    assert_contains(outcome.errors, "bank.c:22:5: note: main.1 writes `bank_total`");
    assert_contains(outcome.errors, "main.2 reads `bank_total`, which is 7 or ");
    const char *picture = read_file("pictures/explored-tree.dot");
    assert_contains(picture, "replayed: main.1");
    assert_contains(picture, "main.2 starts");
    outcome =
        run_heddle("explore", "--from", "bank.trace", "--at=0", "--depth=1", "--watch=absent");
    assert_contains(outcome.errors, "no run touched `absent`");
    assert_status(run_heddle("explore", "--from", "bank.trace", "--at=99"), 2);
}

Test(explore_tools, a_search_from_a_schedule_tells_a_repair_from_a_mask) {
    copy_in("examples/exploring/seats.c");
    const char *schedule = first_schedule("seats.c");
    assert_status(run_heddle("explore", "--from", schedule, "--watch=seats"), 1);
    assert_status(run_command("sed", "-i", "s/seats--;/seats -= seats > 0;/", "seats.c"), 0);
    assert_status(run_heddle("explore", "--from", schedule), 0);
}

Test(explore_tools, the_example_listener_rejects_a_run) {
    copy_in("examples/exploring/seats.c");
    assert_status(run_command("cc", project_path("examples/exploring/no_sleep_under_lock.c"),
                              "-ljson-c", "-o", "listener"),
                  0);
    Outcome outcome = run_heddle("explore", "seats.c", "--runs=30", "--listener=./listener");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "seats.c:20:9: ");
    assert_contains(outcome.output, "the listener rejects a run: a sleep under a lock");
    assert_status(run_command("sed", "-i", "/usleep/d; s/seats >= 0/1/", "seats.c"), 0);
    assert_status(run_heddle("explore", "seats.c", "--listener=./listener"), 0);
}

Test(explore_tools, a_listener_reads_every_event_and_may_skip_runs) {
    copy_in("examples/exploring/seats.c");
    write_file("skip.sh",
               "tee events | while read -r line; do\n"
               "case $line in *run-ended*) echo '{\"verdict\":\"skip\"}' ;; esac; done\n");
    assert_status(run_explore("seats.c --runs=20 --listener='sh skip.sh'"), 0);
    static const char *const parts[] = {
        "{\"event\":\"search-started\",\"version\":1,",
        "\"kind\":\"create\",\"other\":\"main.2\"",
        "\"object\":\"seats\",\"value\":1,\"file\":\"seats.c\",\"line\":12",
        "\"event\":\"switch\"",
        "\"ending\":\"fault\"",
        "{\"event\":\"search-ended\",\"runs\":20}"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_contains(read_file("events"), parts[i]);
    }
}

Test(explore_tools, a_listener_that_misbehaves_is_an_error) {
    static const char *const rows[][2] = {{"true", "has ended"},
                                          {"absent", "no such program"},
                                          {"cat", "verdict"},
                                          {"yes", "not valid JSON"}};
    copy_in("examples/exploring/seats.c");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = run_heddle("explore", "seats.c", "--listener", rows[i][0]);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, rows[i][1]);
    }
}

Test(explore_tools, the_recipe_for_gnu_parallel_merges_its_shards) {
    copy_in("examples/exploring/seats.c");
    setenv("PATH",
           arena_printf(test_arena(), "%s:%s", path_directory(test_arena(), heddle_path()),
                        getenv("PATH")),
           true);
    setenv("PARALLEL_HOME", path_resolve(test_arena(), "."), true);
    Outcome outcome = run_command(project_path("examples/exploring/parallel.sh"), "3", "seats.c",
                                  "--strategy=pos", "--runs=100");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "1 confirmed (3 logs, 100 runs)");
}

Test(explore_tools, shards_of_a_systematic_search_cover_it_between_them) {
    copy_in("tests/cases/threads/conn_limit_fixed.c");
    const char *path = "runs.0.properties.stats.schedules";
    const char *flags = "conn_limit_fixed.c --strategy=chess --depth=4";
    long whole = strtol(json_text_at(parse_json(run_explore(flags).output), path), NULL, 10);
    long sum = 0;
    for (int shard = 1; shard <= 2; shard++) {
        Outcome outcome = run_explore(arena_printf(test_arena(), "%s --shard=%d/2", flags, shard));
        sum += strtol(json_text_at(parse_json(outcome.output), path), NULL, 10);
    }
    cr_assert_gt(whole, 10);
    cr_assert_eq(sum, whole + 2); // Each makes the usual run twice: to learn, and to branch from.
}

Test(explore_tools, only_a_swarm_of_spin_can_be_split) {
    copy_in("tests/cases/papers/bank.c");
    assert_status(run_verify("bank.c --search=swarm --shard=2/3"), 1);
    assert_status(run_verify("bank.c --shard=2/3"), 2);
}

Test(explore_tools, an_interrupted_search_keeps_what_it_found) {
    copy_in("examples/exploring/seats.c");
    write_file("stop.sh",
               "\"$1\" explore seats.c --strategy=pos --timeout=100 --sarif=kept.sarif &\n"
               "for i in $(seq 600); do ls heddle-out/schedules/*.json && break; sleep 0.1; done\n"
               "kill -TERM $!; wait $!\n");
    Outcome outcome = run_command("sh", "stop.sh", heddle_path());
    assert_status(outcome, 128 + 15);
    assert_contains(outcome.errors, "the search was interrupted");
    cr_assert_str_eq(rules_found(read_file("kept.sarif")), "assertion");
}

Test(explore_tools, gdb_stops_at_the_fault) {
    static const char *const rows[][3] = {{"examples/exploring/seats.c", "print seats", "$1 = -1"},
                                          {"tests/cases/papers/bank.c", "info source", "bank.c"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *schedule = first_schedule(copy_in(rows[i][0]));
        Outcome outcome = run_command("sh", "-c", "echo \"$2\" | \"$0\" replay --gdb \"$1\"",
                                      heddle_path(), schedule, rows[i][1]);
        assert_status(outcome, 1);
        assert_contains(outcome.errors, i ? "bank_total += amount" : "assert(seats >= 0)");
        assert_contains(outcome.errors, rows[i][2]);
    }
}
