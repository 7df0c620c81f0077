// A folder of schedules is a regression suite, which tells a masked fault from a repaired one.
#include "base/file.h"
#include "base/text.h"
#include "tests/support/programs.h"

SCRATCH_SUITE(suite);

#define MASK_DEADLOCK                                                           \
    "s/transfer(&checking, &savings, 10)/pthread_mutex_lock(\\&savings.lock); " \
    "pthread_mutex_unlock(\\&savings.lock); &/"
#define REPAIR_DEADLOCK "s/&savings, &checking, 25/\\&checking, \\&savings, -25/"

static void sed(const char *script, const char *path) {
    assert_status(run_command("sed", "-i", script, path), 0);
}

// Returns where heddle saved the schedule, of which `kept` is a copy.
static const char *keep_proof(const char *source, const char *kept) {
    Outcome outcome = run_heddle("explore", "--format=sarif", "--until=any", source);
    const char *saved = json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
    write_file(kept, read_file(saved));
    return saved;
}

static void copy_sample(const char *name) {
    const char *path = project_path(arena_printf(test_arena(), "tests/cases/formats/%s", name));
    assert_status(run_command("cp", path, "."), 0);
}

Test(suite, gives_each_schedule_its_outcome_in_sorted_order) {
    keep_proof(copy_in("examples/transfer.c"), "bugs/b.json");
    keep_proof(copy_in("examples/log_level.c"), "bugs/a/race.json");
    write_file("bugs/c.json", "{\"format\": \"heddle-sch");
    write_file("bugs/README", "No schedule.\n");
    Outcome outcome = run_heddle("replay", "bugs/b.json", "bugs");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "bugs/a/race.json: still fails");
    assert_contains(outcome.output, "3 schedules (still fails: 2, could not be run: 1).");

    sed(MASK_DEADLOCK, "transfer.c");
    sed("s/static int log_level/static _Atomic int log_level/", "log_level.c");
    outcome = run_heddle("replay", "--format=tap", "bugs");
    assert_status(outcome, 1);
    assert_contains(outcome.output, "TAP version 13\n1..3\nok 1 - bugs/a/race.json: repaired\n");
    assert_contains(outcome.output, "From the start: Explored ");
    assert_contains(outcome.output, "\nnot ok 2 - bugs/b.json: masked\n");
    assert_contains(outcome.output, "  schedule: \"heddle-out/nearby/");
    assert_contains(outcome.output, "\nnot ok 3 - bugs/c.json: could not be run\n");

    sed(REPAIR_DEADLOCK, "transfer.c");
    assert_status(run_heddle("replay", "bugs"), 3);
    assert_status(run_heddle("replay", "bugs/a", "bugs/b.json"), 0);
    assert_contains(run_heddle("replay", "--strict", "bugs/a").output, "undecided");
}

Test(suite, one_masked_schedule_gets_a_successor_and_is_left_as_it_was) {
    const char *old = keep_proof(copy_in("examples/transfer.c"), "copy");
    sed(MASK_DEADLOCK, "transfer.c");
    Outcome outcome = run_heddle("replay", "--format=sarif", old);
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "masked");
    cr_assert_str_eq(read_file(old), read_file("copy"));
    const char *new = json_text_at(confirmed_results(outcome.output), "0.properties.schedule");
    assert_contains(outcome.errors, new);
    write_file("tests/kept.json", read_file(new));
    assert_status(run_heddle("replay", "--strict", "tests/kept.json"), 1);
    cr_assert_neq(run_heddle("replay", "--strict", old).status, 1);
}

Test(suite, knows_its_fault_from_another_in_the_same_functions) {
    write_program("a.c", "int first, other;\n"
                         "void *work(void *p) {\n first++;\n /**/\n return p; }\n"
                         "int main(void) { GO(t, work, 0);\n"
                         " first++;\n /**/\n JOIN(t); }\n");
    keep_proof("a.c", "bugs/race.json");
    const char *original = read_file("a.c");
    sed("s/^int first,/_Atomic int first; int/; s|/\\*\\*/|LOCK(\\&m); UNLOCK(\\&m); other++;|",
        "a.c");
    Outcome outcome = run_heddle("replay", "bugs");
    assert_status(outcome, 0);
    assert_contains(outcome.errors, "the search found another fault");

    write_file("a.c", original);
    sed("s/^ first++/\\n\\n\\n LOCK(\\&m); UNLOCK(\\&m); first++/; s/first/renamed/g", "a.c");
    assert_contains(run_heddle("replay", "bugs").output, "race.json: masked");
}

Test(suite, searches_with_the_saved_answers_of_peers) {
    copy_sample("cache-1.peers");
    copy_sample("schedule-1-peers.json");
    sed("s/int fd = socket/close(socket(AF_INET, SOCK_STREAM, 0)); &/",
        copy_in("tests/cases/network/short_read_client.c"));
    assert_contains(run_heddle("replay", ".").output, "1 schedule (masked: 1)");
    write_file("short_read_client.c",
               read_file(project_path("tests/cases/network/short_read_client_fixed.c")));
    Outcome outcome = run_heddle("replay", ".");
    assert_status(outcome, 0);
    assert_contains(outcome.output, "saved cache");
    sed("s/0123/4567/", "short_read_client.c");
    outcome = run_heddle("replay", ".");
    assert_status(outcome, 3);
    assert_contains(outcome.output, "undecided");
}

Test(suite, a_program_that_is_gone_or_broken_is_no_pass) {
    copy_sample("schedule-1.json");
    Outcome outcome = run_heddle("replay", "--format=junit", "schedule-1.json");
    assert_status(outcome, 3);
    assert_contains(outcome.output, "spin_flag.c does not exist");
    write_file("spin_flag.c", "#error <&\"\xFF\n");
    outcome = run_heddle("replay", "--format=junit", "schedule-1.json");
    assert_status(outcome, 3);
    assert_contains(outcome.output, "tests=\"1\" failures=\"0\" errors=\"1\"");
    assert_contains(outcome.output, "&#60;&#38;&#34;\xC3\xBF");
}

Test(suite, escapes_names) {
    write_file("bugs/a # TODO <\"\x01\nok 2.json", "");
    Outcome outcome = run_heddle("replay", "--format=tap", "bugs");
    assert_contains(outcome.output, "not ok 1 - bugs/a \\# TODO <\"");
    assert_lacks(outcome.output, "\nok 2");
    outcome = run_heddle("replay", "--format=junit", "bugs");
    assert_contains(outcome.output, "name=\"bugs/a # TODO &#60;&#34;");
    assert_lacks(outcome.output, "\x01");
}

Test(suite, refuses_what_is_no_suite) {
    write_file("empty/heddle.json", "{}");
    write_file("bugs/a.json", "");
    static const char *const cases[][2] = {
        {"replay empty", "holds no schedule"},
        {"replay bugs absent", "absent: no such file or folder"},
        {"replay --gdb bugs", "--gdb takes one schedule"},
        {"check --format tap", "not 'tap'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = run_heddle_on(cases[i][0]);
        assert_status(outcome, 2);
        assert_contains(outcome.errors, cases[i][1]);
    }
}
