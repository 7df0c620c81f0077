// A schedule outlives edits, repairs and moves of the program that it was made on.
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(replay);

static void edit(const char *path, const char *old, const char *new) {
    const char *text = read_file(path);
    const char *at = strstr(text, old);
    cr_assert(at, "no \"%s\" in %s", old, path);
    write_file(path, arena_printf(test_arena(), "%.*s%s%s", (int)(at - text), text, new,
                                  at + strlen(old)));
}

static const char *prove(const char *example) {
    Outcome outcome = run_heddle("confirm", "--format=sarif", copy_in(example));
    return json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
}

Test(replay, follows_lines_that_have_moved) {
    const char *schedule = prove("examples/log_level.c");
    edit("log_level.c", "#include", "// One.\n// Two.\n// Three.\n#include");
    Outcome outcome = run_heddle("replay", "--strict", schedule);
    assert_status(outcome, 1);
    assert_contains(outcome.output, "log_level.c:21:5: error");
    assert_lacks(outcome.errors, "left the schedule");
}

Test(replay, passes_once_a_race_is_repaired) {
    const char *schedule = prove("examples/log_level.c");
    edit("log_level.c", "static int log_level", "static _Atomic int log_level");
    Outcome outcome = run_heddle("replay", schedule);
    assert_status(outcome, 0);
    assert_contains(outcome.errors, "left the schedule at step");
    assert_contains(outcome.errors, "the expected data-race did not happen");
    assert_status(run_heddle("replay", "--strict", schedule), 3);
}

Test(replay, passes_once_a_deadlock_is_repaired) {
    const char *schedule = prove("examples/transfer.c");
    edit("transfer.c", "transfer(&savings, &checking, 25)", "transfer(&checking, &savings, -25)");
    assert_status(run_heddle("replay", schedule), 0);
}

Test(replay, reports_another_fault_that_happens_instead) {
    const char *schedule = prove("examples/transfer.c");
    edit("transfer.c", "transfer(&savings, &checking, 25)", "transfer(&savings, NULL, 25)");
    Outcome outcome = run_heddle("replay", schedule);
    assert_status(outcome, 1);
    assert_contains(outcome.output, "[crash, confirmed]");
}

Test(replay, finds_its_program_after_both_have_moved) {
    write_file("clone/tests/race.json", read_file(prove("examples/log_level.c")));
    cr_assert_eq(rename("log_level.c", "clone/log_level.c"), 0);
    assert_status(run_heddle("replay", "--strict", "clone/tests/race.json"), 1);
}

Test(replay, reads_version_1_of_the_format) {
    copy_in("tests/cases/runtime/spin_flag.c");
    assert_status(run_heddle("replay", "--strict", copy_in("tests/cases/formats/schedule-1.json")),
                  1);
}

Test(replay, refuses_a_schedule_for_another_program) {
    const char *schedule = prove("examples/log_level.c");
    write_file("log_level.c", read_file(project_path("examples/transfer.c")));
    Outcome outcome = run_heddle("replay", schedule);
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "the schedule is for another program");

    unlink("log_level.c");
    outcome = run_heddle("replay", schedule);
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "log_level.c does not exist");
}

Test(replay, refuses_a_damaged_schedule) {
    const char *schedule = prove("examples/log_level.c");
    const char *whole = read_file(schedule);
    static const struct {
        const char *old, *new, *said;
    } damages[] = {
        {"\"version\": 1", "\"version\": 99", "format is 99"},
        {"\"thread\": \"main\"", "\"thread\": \"mian\"", "not the name of a thread"},
        {"\"sync\": ", "\"sync\": -", "sync"},
        {"\"steps\"", "\"stops\"", "steps"},
        {"heddle-schedule", "other", "not a schedule"},
        {"{", "", "JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        write_file(schedule, whole);
        edit(schedule, damages[i].old, damages[i].new);
        Outcome outcome = run_heddle("replay", schedule);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, damages[i].said);
    }
}

Test(replay, asks_for_a_binary_to_be_rebuilt_once_its_lines_have_moved) {
    assert_status(run_heddle("cc", copy_in("examples/log_level.c"), "-o", "a"), 0);
    Outcome outcome = run_heddle("confirm", "--format=sarif", "--exec", "./a");
    const char *schedule = json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
    edit("log_level.c", "#include", "\n\n\n#include");
    outcome = run_heddle("replay", schedule);
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "log_level.c has changed since a was built");
    assert_status(run_heddle("cc", "log_level.c", "-o", "a"), 0);
    assert_status(run_heddle("replay", "--strict", schedule), 1);
}

static void build_limit_library(const char *text) {
    write_file("lib/limit.c", text);
    assert_status(run_command("cc", "-c", "lib/limit.c", "-o", "lib/limit.o"), 0);
    assert_status(run_command("ar", "rcs", "lib/liblimit.a", "lib/limit.o"), 0);
}

Test(replay, links_again_when_a_static_library_has_changed) {
    write_file("a.c", "#include <assert.h>\n"
                      "#include <pthread.h>\n"
                      "int limit(void);\n"
                      "static void *check(void *unused) { assert(limit() > 1); return unused; }\n"
                      "int main(void) {\n"
                      "    pthread_t thread;\n"
                      "    pthread_create(&thread, NULL, check, NULL);\n"
                      "    return pthread_join(thread, NULL);\n"
                      "}\n");
    build_limit_library("int limit(void) { return 1; }\n");
    Outcome outcome = run_heddle("confirm", "--format=sarif", "a.c", "-Llib", "-llimit");
    const char *schedule = json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
    assert_status(run_heddle("replay", schedule), 1);
    cr_assert_eq(chdir("lib"), 0);
    assert_status(run_heddle("replay", arena_printf(test_arena(), "../%s", schedule)), 1);
    cr_assert_eq(chdir(".."), 0);
    build_limit_library("int limit(void) { return 2; }\n");
    assert_status(run_heddle("replay", schedule), 0);
}
