// `heddle confirm` proves what the cases mark, and nothing else.
#include "base/file.h"
#include "base/text.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(confirm);

Test(confirm, proves_the_runtime_cases_with_gcc) {
    StringVec cases = project_files("tests/cases/runtime", ".c");
    vec_each(path, &cases) {
        assert_proved_as_marked(*path, "gcc");
    }
}

Test(confirm, proves_the_runtime_cases_with_clang, .disabled = IS_SANITIZED) {
    StringVec cases = project_files("tests/cases/runtime", ".c");
    vec_each(path, &cases) {
        assert_proved_as_marked(*path, "clang");
    }
}

Test(confirm, proves_races_and_lock_cycles_and_passes_correct_programs) {
    StringVec cases = project_files("tests/cases/threads", ".c");
    vec_each(path, &cases) {
        const char *source = read_file(*path);
        if (!strstr(source, "expect:") || strstr(source, "expect: data-race") ||
            strstr(*path, "/abba_")) {
            assert_proved_as_marked(*path, "gcc");
        }
    }
}

Test(confirm, tells_the_story_in_the_users_names) {
    Outcome outcome = run_heddle("confirm", copy_in("examples/log_level.c"));
    assert_status(outcome, 1);
    assert_contains(outcome.output, "log_level.c:18:5: error: `log_level` is written in `reload` "
                                    "while it is read in `log_request`, with no lock");
    assert_contains(outcome.output, "|     log_level = 2;\n      |     ^~~~~~~~~\n");
    assert_contains(outcome.output, "called from serve at log_level.c:36");
    assert_contains(outcome.output, "locks `stats.lock`");
    assert_contains(outcome.output, "Replay:  heddle replay heddle-out/schedules/data-race-log_");
    assert_lacks(outcome.output, "GET /");
    const char *picture = strstr(outcome.output, "Picture: ") + strlen("Picture: ");
    assert_contains(read_file(arena_strndup(test_arena(), picture, strcspn(picture, "\n"))),
                    "main.2 (serve)");
    cr_assert_str_eq(read_file("heddle-out/.gitignore"), "*\n");
}

Test(confirm, draws_the_lock_order) {
    assert_status(run_heddle("confirm", "--graphs", "g", copy_in("examples/transfer.c")), 1);
    assert_contains(read_file("g/lock-order.dot"), "savings.lock");
    assert_contains(read_file("g/lock-order.svg"), "<svg");
}

Test(confirm, gives_the_same_report_whatever_the_workers) {
    const char *name = copy_in("tests/cases/runtime/libc_calls.c");
    cr_assert_str_eq(run_heddle("confirm", "-j1", name).output,
                     run_heddle("confirm", "-j4", name).output);
}

static const char optional_race[] = "#include <pthread.h>\n"
                                    "#include <stdlib.h>\n"
                                    "static int hits;\n"
                                    "static void *worker(void *wanted) {\n"
                                    "    if (wanted)\n"
                                    "        hits++;\n"
                                    "    return NULL;\n"
                                    "}\n"
                                    "int main(int count, char **words) {\n"
                                    "    pthread_t thread;\n"
                                    "    pthread_create(&thread, NULL, worker, words[1]);\n"
                                    "    hits = count;\n"
                                    "    return pthread_join(thread, NULL);\n"
                                    "}\n";

Test(confirm, says_which_candidates_no_run_reached) {
    write_file("a.c", optional_race);
    Outcome outcome = run_heddle("confirm", "--format=sarif", "a.c");
    assert_status(outcome, 0);
    json_object *result = json_at(parse_json(outcome.output), "runs.0.results.0");
    cr_assert_str_eq(json_text_at(result, "properties.evidence"), "candidate");
    cr_assert_str_eq(json_text_at(result, "properties.attempt"), "not-reached");
    assert_status(run_heddle("confirm", "--fail-on", "candidate", "a.c"), 1);

    outcome = run_heddle("confirm", "--format=sarif", "a.c", "--", "yes");
    assert_status(outcome, 1);
    cr_assert_eq(json_length(json_at(parse_json(outcome.output), "runs.0.results")), 1);
}

Test(confirm, says_which_candidates_no_run_reproduced) {
    write_file("a.c", "#include <pthread.h>\n"
                      "#include <stdlib.h>\n"
                      "static int hits;\n"
                      "static void *worker(void *unused) {\n"
                      "    hits++;\n"
                      "    return unused;\n"
                      "}\n"
                      "int main(void) {\n"
                      "    pthread_t thread;\n"
                      "    pthread_create(&thread, NULL, worker, NULL);\n"
                      "    if (!getenv(\"NEVER_SET\"))\n"
                      "        pthread_join(thread, NULL);\n"
                      "    return hits - 1;\n"
                      "}\n");
    Outcome outcome = run_heddle("confirm", "--all", "--format=sarif", "a.c");
    assert_status(outcome, 0);
    cr_assert_str_eq(
        json_text_at(parse_json(outcome.output), "runs.0.results.0.properties.attempt"),
        "not-reproduced");
}

Test(confirm, takes_a_program_that_was_built_with_heddle_cc) {
    write_file("a.c", optional_race);
    write_file("Makefile", "a: a.o\n");
    const char *compiler = arena_printf(test_arena(), "CC=%s cc", heddle_path());
    assert_status(run_command("env", "-u", "MAKEFLAGS", "make", "CFLAGS=-O2", compiler), 0);
    assert_status(run_command("./a", "yes"), 0);
    cr_assert(!file_exists("heddle-out"), "outside heddle, the program just runs");

    Outcome outcome = run_heddle("confirm", "--format=sarif", "--exec", "./a yes");
    assert_status(outcome, 1);
    json_object *proof = json_at(confirmed_results(outcome.output), "0");
    assert_contains(json_text_at(proof, "message.text"), "`hits`");
    assert_status(run_heddle("replay", "--strict", json_text_at(proof, "properties.schedule")), 1);
}

Test(confirm, finds_a_race_inside_a_shared_library) {
    write_file("count.c", "static int hits;\nint count(void) { return ++hits; }\n");
    write_file("a.c", "#include <pthread.h>\n"
                      "int count(void);\n"
                      "static void *worker(void *unused) { count(); return unused; }\n"
                      "int main(void) {\n"
                      "    pthread_t thread;\n"
                      "    pthread_create(&thread, NULL, worker, NULL);\n"
                      "    count();\n"
                      "    return pthread_join(thread, NULL);\n"
                      "}\n");
    assert_status(run_heddle("cc", "-shared", "-fPIC", "count.c", "-o", "libcount.so"), 0);
    assert_status(run_heddle("cc", "a.c", "-L.", "-lcount", "-Wl,-rpath,$ORIGIN", "-o", "a"), 0);
    Outcome outcome = run_heddle("confirm", "--exec", "./a");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "count.c:2:");
}

Test(confirm, does_not_pass_a_program_that_never_got_to_its_threads) {
    write_file("a.c", "#include <stdio.h>\n"
                      "int main(void) { fputs(\"usage: a FILE\\n\", stderr); return 64; }\n");
    Outcome outcome = run_heddle("confirm", "a.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "exited with status 64 without starting a thread");
    assert_contains(outcome.errors, "usage: a FILE");
}

Test(confirm, does_not_pass_a_program_that_it_had_to_stop) {
    write_file("a.c", "#include <unistd.h>\nint main(void) { for (;;) getppid(); }\n");
    Outcome outcome = run_heddle("confirm", "--timeout", "0.2", "a.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "time limit");
}

Test(confirm, tells_apart_the_variables_of_one_line) {
    write_file("a.c",
               "#include <pthread.h>\n"
               "static int hits, misses;\n"
               "static void bump(int *counter) { ++*counter; }\n"
               "static void *work(void *unused) { bump(&hits); bump(&misses); return unused; }\n"
               "int main(void) {\n"
               "    pthread_t thread;\n"
               "    pthread_create(&thread, NULL, work, NULL);\n"
               "    work(NULL);\n"
               "    return pthread_join(thread, NULL);\n"
               "}\n");
    Outcome outcome = run_heddle("confirm", "a.c");
    assert_contains(outcome.output, "error: `hits` is");
    assert_contains(outcome.output, "error: `misses` is");
    assert_contains(outcome.output, "\n2 confirmed (");
}

Test(confirm, does_not_pass_a_binary_that_it_cannot_see_into) {
    write_file("a.c", optional_race);
    assert_status(run_command("gcc", "-c", "a.c"), 0);
    assert_status(run_heddle("cc", "a.o", "-o", "linked"), 0);
    Outcome outcome = run_heddle("confirm", "--exec", "./linked yes");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "none of it was compiled");

    assert_status(run_heddle("cc", "a.c", "-Wl,-O1,-s", "-o", "a"), 0);
    assert_status(run_heddle("confirm", "--exec", "./a yes"), 1);
    assert_status(run_command("strip", "a"), 0);
    outcome = run_heddle("confirm", "--exec", "./a yes");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "no debug information");
}

Test(confirm, does_not_pass_a_program_that_only_runs_once) {
    write_file("a.c", "#include <pthread.h>\n"
                      "#include <sys/stat.h>\n"
                      "static int hits;\n"
                      "static void *work(void *unused) { hits++; return unused; }\n"
                      "int main(void) {\n"
                      "    pthread_t thread;\n"
                      "    if (mkdir(\"made\", 0700) != 0) return 9;\n"
                      "    pthread_create(&thread, NULL, work, NULL);\n"
                      "    work(NULL);\n"
                      "    return pthread_join(thread, NULL);\n"
                      "}\n");
    Outcome outcome = run_heddle("confirm", "a.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "run again, the program exited with status 9");
    assert_contains(outcome.output, "[data-race, predicted]");
}

Test(confirm, ends_a_daemon_that_the_program_leaves_behind) {
    write_file("a.c", "#include <stdio.h>\n"
                      "#include <unistd.h>\n"
                      "int main(void) {\n"
                      "    int ends[2];\n"
                      "    if (pipe(ends) == 0 && fork() == 0) {\n"
                      "        setsid();\n"
                      "        FILE *id = fopen(\"id\", \"w\");\n"
                      "        fprintf(id, \"/proc/%d\", getpid());\n"
                      "        fclose(id);\n"
                      "        close(ends[1]);\n"
                      "        return (int)sleep(30);\n"
                      "    }\n"
                      "    close(ends[1]);\n"
                      "    return (int)read(ends[0], ends, 1);\n"
                      "}\n");
    Outcome outcome = run_heddle("confirm", "a.c");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "left processes running");
    cr_assert(!file_exists(read_file("id")));
}

Test(confirm, learns_a_call_that_static_analysis_could_not_follow) {
    write_program("a.c", "#include <dlfcn.h>\n"
                         "int rare; void hidden(void) { if (done)\n"
                         "  rare++; }\n"
                         "void *work(void *a) {\n"
                         "  long address = 0; sscanf(a, \"%ld\", &address);\n"
                         "  ((void (*)(void))address)(); return a; }\n"
                         "int main() { char text[32]; sprintf(text, \"%ld\", "
                         "(long)dlsym(RTLD_DEFAULT, \"hidden\"));\n"
                         "  GO(t, work, text); work(text); JOIN(t); }");
    assert_status(run_heddle_on("cc -rdynamic a.c -o a"), 0);
    assert_lacks(run_heddle_on("check a.c").output, "`rare`");
    Outcome outcome = run_heddle_on("confirm a.c --exec ./a");
    assert_contains(outcome.output, "`rare`");
    assert_contains(outcome.errors, "a test should run a.c:4 in `hidden`");
}

Test(confirm, doubts_a_candidate_whose_sides_always_held_one_lock) {
    write_program("a.c", "int total; pthread_mutex_t *locks[2];\n"
                         "void *work(void *a) { pthread_mutex_t *own = locks[a != 0]; LOCK(own);\n"
                         "  total++; UNLOCK(own); return a; }\n"
                         "int main(int count, char **words) { locks[0] = &m;\n"
                         "  locks[1] = count > 1 ? &n : &m;\n"
                         "  GO(t, work, words); LOCK(&m);\n"
                         "  total--; UNLOCK(&m); JOIN(t); }");
    assert_contains(run_heddle_on("check a.c").output, "`total`");
    Outcome outcome = run_heddle_on("confirm a.c");
    assert_lacks(outcome.output, "`total`");
    assert_contains(outcome.errors, "held the same lock");
}
