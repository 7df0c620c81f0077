// `heddle report`, and the limits that a log is held to.
#include "base/text.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(report);

static void make_log(const char *command, const char *example, const char *log) {
    assert_status(run_heddle(command, copy_in(example), "--sarif", log), 1);
}

static json_object *results_of(Outcome outcome) {
    return json_at(parse_json(outcome.output), "runs.0.results");
}

Test(report, a_log_reads_back_as_it_was_written) {
    const char *const commands[] = {"check", "confirm", "verify"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Outcome direct = run_heddle(commands[i], copy_in("examples/transfer.c"), "--sarif=a.sarif");
        cr_assert_str_eq(run_heddle("report", "a.sarif").output, direct.output);
        cr_assert_str_eq(run_heddle("report", "a.sarif", "--format=sarif").output,
                         read_file("a.sarif"));
    }
}

Test(report, a_log_is_utf8_whatever_its_files_are_called) {
    write_file("caf\xE9.c", read_file(project_path("examples/exploring/seats.c")));
    Outcome outcome = run_heddle("explore", "caf\xE9.c", "--until=any", "--format=sarif");
    assert_contains(json_text_at(results_of(outcome), "0.properties.causePatterns.0"),
                    "caf\xC3\xA9.c");
    assert_lacks(outcome.output, "\xE9");
}

Test(report, one_cause_merges_at_the_highest_evidence) {
    make_log("check", "examples/transfer.c", "static.sarif");
    make_log("confirm", "examples/transfer.c", "proved.sarif");
    make_log("check", "examples/log_level.c", "other.sarif");
    json_object *results = results_of(
        run_heddle("report", "static.sarif", "other.sarif", "proved.sarif", "--format=sarif"));
    cr_assert_eq(json_length(results), 2);
    cr_assert_str_eq(json_text_at(results, "0.ruleId"), "deadlock");
    cr_assert_str_eq(json_text_at(results, "0.properties.evidence"), "confirmed");
    cr_assert_str_eq(json_text_at(results, "1.ruleId"), "data-race");
}

Test(report, filters_keep_what_they_name) {
    static const char *const rows[][2] = {
        {"--rule=deadlock,crash", "deadlock"},
        {"--exclude-rule=deadlock", "data-race"},
        {"--evidence=predicted", "deadlock"},
        {"--path=log_*.c", "data-race"},
        {"--exclude-path=log_level.c", "deadlock"},
        {"--path=.", "data-race deadlock"},
        {"--rule=ltl", ""},
    };
    make_log("confirm", "examples/transfer.c", "a.sarif");
    make_log("check", "examples/log_level.c", "b.sarif");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = run_heddle("report", "a.sarif", "b.sarif", "--format=sarif", rows[i][0]);
        assert_status(outcome, rows[i][1][0] != 0);
        cr_assert_str_eq(rules_found(outcome.output), rows[i][1], "%s", rows[i][0]);
    }
}

Test(report, a_skip_in_any_log_is_not_lost) {
    write_file("good.c", "int main(void) { return 0; }\n");
    write_file("bad.c", "#error no\n");
    assert_status(run_heddle("check", "good.c", "--sarif=whole.sarif"), 0);
    assert_status(run_heddle("check", "good.c", "bad.c", "--sarif=part.sarif"), 3);
    Outcome outcome = run_heddle("report", "whole.sarif", "part.sarif");
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "bad.c");
}

Test(report, changed_sources_are_warned_of) {
    make_log("check", "examples/transfer.c", "a.sarif");
    write_file("transfer.c", arena_printf(test_arena(), "\n%s", read_file("transfer.c")));
    assert_contains(run_heddle("report", "a.sarif").errors, "changed since the log was made");
}

Test(report, logs_of_every_format_open_whole) {
    copy_in("examples/transfer.c");
    StringVec logs = project_files("tests/cases/formats", ".sarif");
    cr_assert_eq(logs.count, 2);
    vec_each(log, &logs) {
        Outcome outcome = run_heddle("report", *log);
        assert_status(outcome, 1);
        assert_contains(outcome.output, "[deadlock, confirmed]");
        assert_contains(outcome.output, "called from save at transfer.c:22");
        assert_contains(outcome.output, "1. main    transfer.c:28  starts main.1");
    }
}

Test(report, a_bad_log_is_refused_with_its_cause) {
    static const char *const rows[][2] = {
        {"", "empty"},
        {"{\"runs\": [", "not valid JSON"},
        {"[]", "not a SARIF log"},
        {"{\"version\": \"1.0.0\", \"runs\": []}", "SARIF 1.0.0"},
        {"{\"version\": \"2.1.0\", \"runs\": []}", "no run"},
        {"{\"version\": \"2.1.0\", \"runs\": [{\"tool\": {\"driver\": {\"name\": \"lint\"}}}]}",
         "from lint"},
        {"{\"version\": \"2.1.0\", \"runs\": [{\"tool\": {\"driver\": {\"name\": \"heddle\"}},"
         "\"properties\": {\"heddleFormat\": 2}}]}",
         "newer heddle"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_file("bad.sarif", rows[i][0]);
        Outcome outcome = run_heddle("report", "bad.sarif");
        assert_status(outcome, 2);
        assert_contains(outcome.errors, "bad.sarif");
        assert_contains(outcome.errors, rows[i][1]);
    }
}

Test(report, a_mark_without_a_place_is_passed_over) {
    write_file("race.c", read_file(project_path("examples/rules/data-race.c")));
    json_object *log = parse_json(run_heddle("check", "race.c", "--format=sarif").output);
    json_object_object_del(json_at(log, "runs.0.results.0.properties.details.sides.0"), "at");
    write_file("odd.sarif", json_object_to_json_string(log));
    assert_status(run_heddle("report", "odd.sarif"), 1);
}

Test(report, too_many_findings_are_trimmed_and_it_says_so) {
    enum {
        COUNT = 5010
    };
    Text source = {.arena = test_arena()};
    text_add(&source, "#include <pthread.h>\n");
    for (int i = 0; i < COUNT; i++) {
        text_printf(&source, "int v%d;\nvoid f%d(void) { v%d++; }\n", i, i, i);
    }
    text_add(&source, "void *all(void *unused) {\n");
    for (int i = 0; i < COUNT; i++) {
        text_printf(&source, "f%d();\n", i);
    }
    text_add(&source, "return unused; }\n"
                      "int main(void) { pthread_t t; pthread_create(&t, 0, all, 0); all(0); }\n");
    write_file("many.c", text_string(&source));
    Outcome trimmed =
        run_heddle("check", "many.c", "--all", "--sarif=many.sarif", "--format=markdown");
    assert_contains(trimmed.errors, "only the strongest 5000 of 5010 findings");
    cr_assert_lt(strlen(trimmed.output), 65536);
    assert_contains(trimmed.output, "Left out for lack of room");
    // What was trimmed may be just what a filter asks for.
    assert_status(run_heddle("report", "many.sarif", "--rule=deadlock"), 3);
}
