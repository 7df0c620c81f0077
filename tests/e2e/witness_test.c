// `heddle record` and `heddle witness`, with no static analysis.
#include <unistd.h>

#include "base/file.h"
#include "tests/support/programs.h"
#include "witness/trace/trace_file.h"

SCRATCH_SUITE(witness);

static Trace load_trace(const char *path) {
    Trace trace;
    Target target;
    Error error;
    cr_assert(trace_load(test_arena(), path, &trace, &target, &error), "%s", error.message);
    return trace;
}

static uint32_t find_event(const Trace *trace, uint32_t thread, WireKind kind, uint32_t line) {
    vec_each(event, &trace->events) {
        if (event->thread == thread && event->kind == kind &&
            trace_site_location(trace, event->site).line == line) {
            return (uint32_t)(event - trace->events.items);
        }
    }
    cr_assert_fail("no event of kind %d on line %u", kind, line);
    return NONE;
}

static void record_hidden_race(void) {
    assert_status(
        run_heddle("record", copy_in("tests/cases/threads/lock_order_hides_race.c"), "-o", "t"), 0);
}

Test(witness, proves_a_race_that_the_recorded_lock_order_hides) {
    record_hidden_race();
    Trace trace = load_trace("t");
    cr_assert_lt(find_event(&trace, 1, EVENT_WRITE, 10), find_event(&trace, 1, EVENT_UNLOCK, 13));
    cr_assert_lt(find_event(&trace, 1, EVENT_UNLOCK, 13), find_event(&trace, 2, EVENT_LOCK, 21));
    cr_assert_lt(find_event(&trace, 2, EVENT_LOCK, 21), find_event(&trace, 2, EVENT_READ, 24));

    Outcome outcome = run_heddle("witness", "t", "--format=sarif", "--dump-smt", "q.smt2");
    assert_status(outcome, 1);
    cr_assert_eq(json_length(confirmed_results(outcome.output)), 1);
    cr_assert_str_eq(run_command("z3", "q.smt2").output, "sat\n");

    assert_status(run_heddle("witness", "t", "--dump-smt", "queries/"), 1);
    cr_assert_str_eq(run_command("z3", "queries/query-0001.smt2").output, "sat\n");
}

Test(witness, lets_a_read_take_an_equal_value_from_another_write) {
    assert_status(run_heddle("record", copy_in("tests/cases/runtime/equal_value.c"), "-o", "t"), 0);
    Trace trace = load_trace("t");
    cr_assert_lt(find_event(&trace, 1, EVENT_WRITE, 11), find_event(&trace, 2, EVENT_READ, 18));
    cr_assert_eq(
        json_length(confirmed_results(run_heddle("witness", "t", "--format=sarif").output)), 1);
}

Test(witness, only_predicts_without_the_program) {
    record_hidden_race();
    Outcome outcome = run_heddle("witness", "t", "--no-replay");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "[data-race, predicted]");

    unlink("lock_order_hides_race.c");
    outcome = run_heddle("witness", "t");
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "not at hand");
    assert_contains(outcome.output, "lock_order_hides_race.c:10");
    assert_contains(outcome.output, "[data-race, predicted]");
}

static void assert_race_survives(const char *ending, const char *said, int status_without_race) {
    write_file("a.c", arena_printf(test_arena(),
                                   "#include <pthread.h>\n"
                                   "#include <signal.h>\n"
                                   "#include <unistd.h>\n"
                                   "static int hits, *nowhere;\n"
                                   "static void *worker(void *unused) { hits++; return unused; }\n"
                                   "int main(void) {\n"
                                   "    pthread_t thread;\n"
                                   "    pthread_create(&thread, NULL, worker, NULL);\n"
                                   "    hits++;\n"
                                   "    pthread_join(thread, NULL);\n"
                                   "    %s\n"
                                   "}\n",
                                   ending));
    Outcome recording = run_heddle("record", "a.c", "-o", "t", "--timeout", "1");
    assert_status(recording, 0);
    assert_contains(recording.errors, said);
    Outcome outcome = run_heddle("witness", "t");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "[data-race, confirmed]");
    assert_status(run_heddle("witness", "t", "--no-replay", "--fail-on", "confirmed"),
                  status_without_race);
}

Test(witness, reads_the_trace_of_a_crash) {
    assert_race_survives("return *nowhere;", "SIGSEGV", 0);
}

Test(witness, reads_the_trace_of_a_killed_program) {
    assert_race_survives("raise(SIGKILL);", "SIGKILL", 0);
}

Test(witness, reads_the_trace_of_a_hang) {
    assert_race_survives("for (;;) getppid();", "time limit", 3);
}

Test(witness, record_keeps_the_programs_output_off_standard_output) {
    write_file("a.c", "#include <stdio.h>\n"
                      "int main(int count, char **words) {\n"
                      "    printf(\"%s got %c\\n\", words[count - 1], getchar());\n"
                      "}\n");
    write_file("input", "x");
    Outcome outcome = run_heddle("record", "a.c", "--stdin", "input", "--", "$(it); 'a b'");
    assert_status(outcome, 0);
    cr_assert_str_empty(outcome.output);
    assert_contains(outcome.errors, "$(it); 'a b' got x");
    cr_assert(file_exists("heddle-out/traces/last.trace"));
}

Test(witness, private_work_leaves_almost_no_trace) {
    write_file("a.c", "#include <pthread.h>\n"
                      "static int cells[2][1000];\n"
                      "static void *work(void *row) {\n"
                      "    for (int i = 0; i < 1000000; i++) ((int *)row)[i % 1000]++;\n"
                      "    return NULL;\n"
                      "}\n"
                      "int main(void) {\n"
                      "    pthread_t thread;\n"
                      "    pthread_create(&thread, NULL, work, cells[0]);\n"
                      "    work(cells[1]);\n"
                      "    return pthread_join(thread, NULL);\n"
                      "}\n");
    assert_status(run_heddle("record", "a.c", "-o", "t"), 0);
    Trace trace = load_trace("t");
    cr_assert_geq(trace.header.access_count, 4000000);
    cr_assert_lt(trace.events.count, 10000);
}

Test(witness, predicts_harm_that_needs_no_race) {
    static const char *const rows[][3] = {
        {"use-after-free", "use-after-free",
         "int *p; void *use(void *a) { LOCK(&m); int *q = p; UNLOCK(&m); LOCK(&n);\n"
         "  *q = 1; UNLOCK(&n); return a; }\n"
         "void *drop(void *a) { LOCK(&n);\n"
         "  free(a); UNLOCK(&n); return 0; }\n"
         "int main() { p = calloc(1, 4); GO(t, use, 0); GO(u, drop, p); JOIN(t); JOIN(u); }"},
        {"crash", "crash",
         "int x, *p = &x; void *use(void *a) { LOCK(&m);\n"
         "  *p = 1; UNLOCK(&m); return a; }\n"
         "void *clear(void *a) { LOCK(&m);\n"
         "  p = 0; UNLOCK(&m); return a; }\n"
         "int main() { GO(t, use, 0); GO(u, clear, 0); JOIN(t); JOIN(u); }"},
        {"atomicity-violation", "assertion",
         "int sum; void *add(void *a) { LOCK(&m);\n"
         "  int seen = sum; UNLOCK(&m); LOCK(&m);\n"
         "  sum = seen + 1; UNLOCK(&m); return a; }\n"
         "int main() { GO(t, add, 0); GO(u, add, 0); JOIN(t); JOIN(u);\n"
         "  assert(sum == 2); }"},
        {"order-violation", "assertion",
         "int size; void *set(void *a) { LOCK(&m);\n"
         "  size = 8; UNLOCK(&m); return a; }\n"
         "void *use(void *a) { LOCK(&m);\n"
         "  assert(size > 0); UNLOCK(&m); return a; }\n"
         "int main() { GO(t, set, 0); GO(u, use, 0); JOIN(t); JOIN(u); }"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_program("a.c", rows[i][2]);
        assert_contains(run_heddle_on("record a.c -o t").errors, "exited with status 0");
        assert_contains(run_heddle_on("witness t --no-replay --all").output,
                        arena_printf(test_arena(), "[%s, predicted", rows[i][0]));
        Outcome outcome = run_heddle_on("witness t --format=sarif");
        cr_assert_str_eq(json_text_at(confirmed_results(outcome.output), "0.ruleId"), rows[i][1],
                         "%s", rows[i][0]);
        assert_status(replay_first_proof(outcome), 1);
    }
}

// Each was recorded from tests/cases/threads/lock_order_hides_race.c.
Test(witness, reads_every_version_of_the_format) {
    for (unsigned version = 1; version <= TRACE_FILE_VERSION; version++) {
        Outcome outcome =
            run_heddle("witness", "--no-replay",
                       project_path(arena_printf(test_arena(), "tests/cases/formats/trace-%u.trace",
                                                 version)));
        assert_status(outcome, 1);
        assert_contains(outcome.output, "lock_order_hides_race.c:10");
        assert_contains(outcome.output, "[data-race, predicted]");
    }
}
