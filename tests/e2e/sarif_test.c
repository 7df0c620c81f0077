// The SARIF is what GitHub code scanning reads, by Microsoft's validator with GitHub's rules.
#include "base/text.h"
#include "tests/support/proofs.h"

SCRATCH_SUITE(sarif);

static json_object *complaints_about(const StringVec *logs) {
    StringVec words = {0};
    const char *const start[] = {"env",
                                 "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
                                 project_path("build/validator/sarif"),
                                 "validate",
                                 "--rule-kind",
                                 "Sarif;Ghas",
                                 "-c",
                                 project_path("tests/support/sarif-github.xml"),
                                 "-o",
                                 "verdict.sarif"};
    for (size_t i = 0; i < COUNT_OF(start); i++) {
        vec_push(test_arena(), &words, start[i]);
        if (same_string(start[i], "validate")) {
            vec_append(test_arena(), &words, logs);
        }
    }
    vec_push(test_arena(), &words, NULL);
    Outcome outcome = run_words(words.items);
    assert_status(outcome, 0);
    assert_contains(outcome.output, "files scanned");
    json_object *complaints = json_at(parse_json(read_file("verdict.sarif")), "runs.0.results");
    cr_assert(complaints);
    return complaints;
}

static void add_log(StringVec *logs, const char *command, const char *source) {
    const char *log = arena_printf(test_arena(), "%u.sarif", logs->count);
    cr_assert_neq(run_heddle(command, "--all", "--sarif", log, source).status, 2);
    vec_push(test_arena(), logs, log);
}

Test(sarif, passes_the_validator) {
    static const char *const cases[] = {
        "examples/log_level.c",
        "examples/transfer.c",
        "tests/cases/runtime/ends_holding_a_lock.c",
        "tests/cases/runtime/signal_before_wait.c",
        "tests/cases/runtime/wrong_order_asserts.c",
        "tests/cases/runtime/wrong_order_crashes.c",
        "tests/cases/threads/ok_gate_lock.c",
    };
    StringVec logs = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_log(&logs, "confirm", copy_in(cases[i]));
    }
    write_file("odd dir/é #1 [a]{0}.c", read_file("log_level.c"));
    write_file("odd dir/broken.c", "#error no\n");
    add_log(&logs, "check", "odd dir");
    add_log(&logs, "check", "transfer.c");
    add_log(&logs, "confirm", "odd dir/é #1 [a]{0}.c");
    json_object *complaints = complaints_about(&logs);
    cr_assert_eq(json_length(complaints), 0, "%.4000s", json_object_to_json_string(complaints));
}

Test(sarif, the_validator_does_notice_a_fault) {
    StringVec logs = {0};
    add_log(&logs, "confirm", copy_in("examples/log_level.c"));
    json_object *log = parse_json(read_file(logs.items[0]));
    json_object_object_del(json_at(log, "runs.0.results.0"), "locations");
    write_file(logs.items[0], json_object_to_json_string(log));
    assert_contains(json_object_to_json_string(complaints_about(&logs)), "GH1001");
}

Test(sarif, holds_the_proof) {
    Outcome outcome = run_heddle("confirm", "--format", "sarif", copy_in("examples/log_level.c"));
    json_object *run = json_at(parse_json(outcome.output), "runs.0");
    static const char *const wanted[][2] = {
        {"results.0.ruleId", "data-race"},
        {"results.0.level", "error"},
        {"results.0.properties.evidence", "confirmed"},
        {"results.0.locations.0.physicalLocation.artifactLocation.uri", "log_level.c"},
        {"results.0.locations.0.physicalLocation.region.startLine", "18"},
        {"results.0.locations.0.physicalLocation.region.startColumn", "5"},
        {"results.0.locations.0.physicalLocation.region.endColumn", "14"},
        {"results.0.codeFlows.0.threadFlows.0.locations.0.location.message.text",
         "Thread main starts main.1."},
        {"invocations.0.executionSuccessful", "true"},
        {"properties.stats.files", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        cr_expect_str_eq(json_text_at(run, wanted[i][0]), wanted[i][1], "%s is %s", wanted[i][0],
                         json_text_at(run, wanted[i][0]));
    }
    assert_contains(json_text_at(run, "results.0.relatedLocations"), "\"startLine\": 26");
    cr_assert_str_not_empty(json_text_at(run, "tool.driver.rules.0.help.text"));
    cr_assert_str_not_empty(json_text_at(run, "properties.stats.schedules"));
}

Test(sarif, fingerprints_survive_moved_lines_and_better_evidence) {
    const char *name = copy_in("examples/log_level.c");
    static const char path[] = "runs.0.results.0.partialFingerprints";
    const char *before =
        json_text_at(parse_json(run_heddle("check", "--format=sarif", name).output), path);
    write_file(name, arena_printf(test_arena(), "\n\n%s", read_file(name)));
    cr_assert_str_not_empty(before);
    cr_assert_str_eq(
        json_text_at(parse_json(run_heddle("confirm", "--format=sarif", name).output), path),
        before);
}
