// The steps of action.yml and of the sample workflow, run against the loopback server.
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "tests/support/github.h"
#include "tests/support/runner.h"

#define CONTEXT(event, from)                                      \
    "{\"token\":\"" TEST_TOKEN "\",\"event_name\":\"" event "\"," \
    "\"event\":{\"pull_request\":{\"head\":{\"repo\":{\"full_name\":\"" from "\"}}}}}"
#define PUSH CONTEXT("push", "")

static void enter_job(void) {
    Arena *arena = test_arena();
    scratch_enter();
    isolate_from_github();
    unsetenv("MAKEFLAGS");
    setenv("RUNNER_TEMP", path_resolve(arena, "runner temp"), true);
    setenv("RUNNER_OS", "Linux", true);
    assert_status(run_command("cp", "-r", project_path("examples/recipes"), "work space"), 0);
    cr_assert_eq(chdir("work space"), 0);
    commit_all();
    setenv("GITHUB_REPOSITORY", "owner/name", true);
    setenv("GITHUB_SHA", git("rev-parse", "HEAD"), true);
    setenv("GITHUB_REF", "refs/heads/main", true);
}

// These test scripts, so the sanitized round leaves them out.
TestSuite(action, .init = enter_job, .fini = scratch_leave, .disabled = IS_SANITIZED);

static ActionRun run_with(GitHub *github, const char *context, const char *inputs) {
    json_object *with = parse_json(inputs);
    json_set_string(with, "heddle", heddle_path());
    ActionRun run = run_action(with, parse_json(context));
    github_stop(github);
    assert_lacks(run.log, TEST_TOKEN);
    assert_status(run_command("grep", "-rlF", TEST_TOKEN, getenv("HOME")), 1);
    return run;
}

static void expect(const ActionRun *run, bool passes, const char *status, const char *findings,
                   const char *upload) {
    const char *seen =
        arena_printf(test_arena(), "%s %s %s", json_text_at(run->outputs, "status"),
                     json_text_at(run->outputs, "findings"), json_text_at(run->outputs, "upload"));
    cr_assert_str_eq(seen, arena_printf(test_arena(), "%s %s %s", status, findings, upload),
                     "%s\n%s", seen, run->log);
    cr_assert_eq(run->status == 0, passes, "%s", run->log);
}

static size_t results_sent(const Request *request) {
    return json_length(json_at(github_sarif(request), "runs.0.results"));
}

Test(action, uploads_and_summarises_before_it_fails) {
    GitHub *github = github_serve(NULL);
    ActionRun run = run_with(github, PUSH, "{}");
    expect(&run, false, "1", "1", "processed");
    cr_assert_str_empty(git("status", "--porcelain"));
    assert_contains(run.summary, "counter.c");
    assert_contains(run.log, "counter.c:15:12: warning");
    assert_contains(read_file(json_text_at(run.outputs, "sarif-file")), "data-race");
    cr_assert_eq(results_sent(&github->requests[0]), 1);
    cr_assert_str_eq(json_text_at(parse_json(github->requests[0].body), "commit_sha"),
                     getenv("GITHUB_SHA"));
}

Test(action, a_baseline_passes_the_job_but_its_alerts_stay_open) {
    assert_status(run_heddle("check", "--sarif", "known findings.sarif"), 1);
    GitHub *github = github_serve(NULL);
    ActionRun run = run_with(github, PUSH, "{\"baseline\":\"known findings.sarif\"}");
    expect(&run, true, "0", "0", "processed");
    cr_assert_eq(results_sent(&github->requests[0]), 1);
    run =
        run_with(github_serve(NULL), PUSH, "{\"baseline\":\"absent.sarif\",\"upload\":\"false\"}");
    expect(&run, false, "2", "", "skipped");
    assert_contains(run.log, "absent.sarif");
}

Test(action, a_fork_gets_annotations_in_place_of_an_upload) {
    write_file("sub/race.c", read_file(project_path("examples/rules/data-race.c")));
    const char *inputs = "{\"working-directory\":\"sub\",\"fail-on\":\"never\"}";
    GitHub *github = github_serve(NULL);
    ActionRun run = run_with(github, CONTEXT("pull_request", "other/name"), inputs);
    expect(&run, true, "0", "1", "skipped");
    cr_assert_eq(github->count, 0);
    assert_contains(run.log, "::notice::A pull request from a fork");
    assert_contains(run.log, "::add-matcher::");

    json_object *matcher = parse_json(read_file(project_path("scripts/action/matcher.json")));
    write_file("job.log", run.log);
    Outcome matched = run_command(
        "grep", "-P", json_text_at(matcher, "problemMatcher.0.pattern.0.regexp"), "job.log");
    cr_assert(starts_with(matched.output, "sub/race.c:16:5: warning"), "%s", run.log);

    run = run_with(github_serve(NULL), CONTEXT("pull_request", "owner/name"), inputs);
    expect(&run, true, "0", "1", "processed");
}

Test(action, inputs_stay_text) {
    write_file("$(touch ran); b.c", read_file(project_path("examples/rules/data-race.fixed.c")));
    GitHub *github = github_serve(NULL);
    ActionRun run = run_with(github, PUSH,
                             "{\"command\":\"verify\",\"category\":\"`touch ran` \\\"x\",\"args\":"
                             "\"'$(touch ran); b.c'\\n--timeout 100 --memory 2000 -- $HOME *\"}");
    expect(&run, true, "0", "0", "processed");
    cr_assert_not(file_exists("ran"));
    assert_contains(run.summary, "proved");
    cr_assert_str_eq(
        json_text_at(github_sarif(&github->requests[0]), "runs.0.automationDetails.id"),
        "`touch ran` \"x/");
}

Test(action, a_mistake_fails_the_job_and_uploads_nothing) {
    static const char *const cases[][2] = {
        {"{\"command\":\"check confirm\"}", "::error::The input command"},
        {"{\"upload\":\"yes\"}", "::error::The input upload"},
        {"{\"args\":\"'open\"}", "leaves a quotation open"},
        {"{\"args\":\"--baseline=old.sarif\"}", "use the input of that name"},
        {"{\"args\":\"absent.c\"}", "absent.c: cannot read"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GitHub *github = github_serve(NULL);
        ActionRun run = run_with(github, PUSH, cases[i][0]);
        cr_assert_neq(run.status, 0);
        assert_contains(run.log, cases[i][1]);
        cr_assert_eq(github->count, 0);
    }
}

Test(action, a_refused_upload_fails_the_job) {
    static const ScriptedReply script[2] = {
        {403, "{\"message\":\"Resource not accessible by integration\"}"}};
    ActionRun run = run_with(github_serve(script), PUSH, "{\"fail-on\":\"confirmed\"}");
    expect(&run, false, "0", "1", "failed");
    assert_contains(run.log, "security-events: write");
}

Test(action, a_skipped_file_fails_the_job_unless_that_is_allowed) {
    write_file("broken.c", "#error unfinished\n");
    ActionRun run =
        run_with(github_serve(NULL), PUSH, "{\"fail-on\":\"never\",\"upload\":\"false\"}");
    expect(&run, false, "3", "1", "skipped");
    assert_contains(run.summary, "unfinished");
    GitHub *github = github_serve(NULL);
    run = run_with(github, PUSH, "{\"fail-on\":\"confirmed\",\"allow-skips\":\"true\"}");
    expect(&run, true, "3", "1", "processed");
    cr_assert_str_eq(json_text_at(github_sarif(&github->requests[0]),
                                  "runs.0.invocations.0.executionSuccessful"),
                     "true");
}

// Leaves every heddle out of PATH, so that the action must install its own.
static void hide_heddle(void) {
    StringVec kept = {0};
    for (char *rest = arena_strdup(test_arena(), getenv("PATH")); rest;) {
        const char *folder = strsep(&rest, ":");
        if (!file_exists(path_join(test_arena(), folder, "heddle"))) {
            vec_push(test_arena(), &kept, folder);
        } else if (file_exists(path_join(test_arena(), folder, "cc"))) {
            cr_skip_test("a heddle is installed in %s", folder);
        }
    }
    setenv("PATH", strings_join(test_arena(), &kept, ":"), true);
}

Test(action, the_sample_workflow_builds_heddle_and_proves_the_race) {
    hide_heddle();
    GitHub *github = github_serve(NULL);
    json_object *steps =
        json_at(read_yaml(project_path("examples/github/heddle.yml")), "jobs.heddle.steps");
    ActionRun run = {0};
    unsigned builds = 0;
    for (size_t i = 0; i < json_length(steps) && run.status == 0; i++) {
        json_object *step = json_object_array_get_idx(steps, i);
        if (json_has(step, "run")) {
            assert_status(run_command("bash", "-ec", json_text_at(step, "run")), 0);
        } else if (starts_with(json_text_at(step, "uses"), "OWNER/heddle@")) {
            run = run_action(json_at(step, "with"), parse_json(PUSH));
            builds += strstr(run.log, "Building heddle") != NULL;
        }
    }
    github_stop(github);
    cr_assert_eq(builds, 1);
    expect(&run, false, "1", "1", "processed");
    assert_contains(run.summary, "confirmed");
    cr_assert(file_is_directory("heddle-out/schedules"));
    const char *category = "runs.0.automationDetails.id";
    cr_assert_str_eq(json_text_at(github_sarif(&github->requests[0]), category), "heddle/check/");
    cr_assert_str_eq(json_text_at(github_sarif(&github->requests[2]), category), "heddle/confirm/");
}
