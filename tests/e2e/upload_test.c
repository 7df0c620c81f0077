// `heddle upload` against the loopback server: what is sent, and how each reply is met.
#include "base/file.h"
#include "tests/support/github.h"

#define RUN "{\"tool\":{\"driver\":{\"name\":\"heddle\"}},\"results\":[]}"
#define SCRIPT(...) ((const ScriptedReply[]){__VA_ARGS__, {0}})
#define MESSAGE(text) "{\"message\":\"" text "\"}"
#define STATE(text) "{\"processing_status\":" text "}"
#define AT_ONCE "Retry-After: 0\r\n"
#define upload(...) run_heddle("upload", "out.sarif", ##__VA_ARGS__)

static void enter_job(void) {
    scratch_enter();
    isolate_from_github();
    write_file("out.sarif", "{\"version\":\"2.1.0\",\"runs\":[" RUN "]}");
    setenv("GITHUB_TOKEN", TEST_TOKEN, true);
    setenv("GITHUB_REPOSITORY", "owner/name", true);
    setenv("GITHUB_SHA", TEST_COMMIT, true);
    setenv("GITHUB_REF", "refs/heads/main", true);
}

TestSuite(upload, .init = enter_job, .fini = scratch_leave);

static void expect_end(GitHub *github, Outcome outcome, int status, unsigned requests,
                       const char *said) {
    github_stop(github);
    assert_status(outcome, status);
    assert_contains(arena_printf(test_arena(), "%s%s", outcome.output, outcome.errors), said);
    cr_assert_eq(github->count, requests, "%u requests for: %s", github->count, said);
    assert_token_unseen(outcome);
}

Test(upload, sends_what_check_wrote_and_waits_for_the_verdict) {
    write_file("race.c", read_file(project_path("examples/rules/data-race.c")));
    assert_status(run_heddle("check", "race.c", "--sarif", "out.sarif"), 1);
    GitHub *github = github_serve(SCRIPT({REPLY_AS_USUAL}, {200, STATE("\"pending\"")}));
    expect_end(github, upload(), 0, 3, "Uploaded 1 result to owner/name, for refs/heads/main");

    const Request *post = &github->requests[0];
    assert_contains(post->head, "POST " SARIFS_PATH " ");
    assert_contains(post->head, "Accept: application/vnd.github+json");
    assert_contains(post->head, "User-Agent: heddle/");
    cr_assert_str_eq(json_text_at(parse_json(post->body), "commit_sha"), TEST_COMMIT);
    cr_assert_str_eq(json_text_at(parse_json(post->body), "ref"), "refs/heads/main");
    cr_assert(json_object_equal(github_sarif(post), parse_json(read_file("out.sarif"))));
    assert_contains(github->requests[2].head, "GET " SARIFS_PATH "/" UPLOAD_ID " ");
    assert_contains(read_file("curl.log"), "--data-binary");
}

// The lengths cover each kind of padding in base 64.
Test(upload, a_category_of_any_text_arrives_whole) {
    for (int length = 1; length <= 5; length++) {
        const char *category = arena_printf(test_arena(), "\"ü\\ %.*s", length, "qzjxk");
        GitHub *github = github_serve(NULL);
        expect_end(github, upload("--category", category, "--no-wait"), 0, 1, "accepted");
        cr_assert_str_eq(
            json_text_at(github_sarif(&github->requests[0]), "runs.0.automationDetails.id"),
            arena_printf(test_arena(), "%s/", category));
    }
    assert_lacks(read_file("out.sarif"), "automationDetails");
}

Test(upload, an_enterprise_server_has_its_own_path_and_token) {
    GitHub *github = github_start(NULL);
    setenv("GITHUB_TOKEN", "for_another_host", true);
    setenv("GH_ENTERPRISE_TOKEN", TEST_TOKEN "\r\n", true);
    expect_end(github, upload("--host", github->url), 0, 2, "processed");
    assert_contains(github->requests[0].head, "POST /api/v3" SARIFS_PATH " ");
}

Test(upload, explains_each_refusal_and_does_not_repeat_it) {
    static const struct {
        ScriptedReply script[2];
        const char *advice;
    } cases[] = {
        {{{400, MESSAGE("Invalid SARIF")}}, "HTTP 400: Invalid SARIF\n  GitHub could not read"},
        {{{401, MESSAGE("Bad credentials: " TEST_TOKEN)}}, "***\n  The token is wrong"},
        {{{403, MESSAGE("Resource not accessible by integration")}}, "security-events: write"},
        {{{403, MESSAGE("Advanced Security must be enabled for this repository")}}, "Turn on"},
        {{{403, MESSAGE("Repository was archived so is read-only.")}}, "takes no results"},
        {{{404, MESSAGE("Not Found")}}, "may not see a private repository"},
        {{{404, MESSAGE("commit not found")}}, "push them"},
        {{{413}}, "heddle report"},
        {{{422, "{\"errors\":[{\"message\":\"bad\\n::ref\\u001b\"},null,7]}"}}, "bad ::ref"},
        {{{200, "<html>Sign in</html>"}}, "with no id"},
        {{{202, "{\"id\":\"../../user\"}"}}, "with no id"},
        {{{202, "[]"}}, "with no id"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GitHub *github = github_serve(cases[i].script);
        expect_end(github, upload(), 2, 1, cases[i].advice);
    }
}

Test(upload, retries_outages_and_rate_limits) {
    GitHub *github = github_serve(
        SCRIPT({REPLY_HANG_UP}, {503, MESSAGE("Service unavailable"), AT_ONCE},
               {403, MESSAGE("secondary rate limit"), AT_ONCE}, {429, NULL, AT_ONCE},
               {REPLY_AS_USUAL}, {502, "<html>", AT_ONCE}, {404, MESSAGE("Not Found")}));
    expect_end(github, upload(), 0, 8, "HTTP 503: Service unavailable; tried again");
    cr_assert_str_eq(github->requests[4].body, github->requests[0].body);
}

Test(upload, gives_up_after_its_retries) {
    GitHub *github = github_serve(SCRIPT({500, NULL, AT_ONCE}, {504, NULL, AT_ONCE}));
    expect_end(github, upload("--retries", "1"), 3, 2, "HTTP 504 (after 2 attempts)");
}

Test(upload, never_comes_back_sooner_than_github_asks) {
#define NOON "Date: Wed, 01 Jan 2020 12:00:00 GMT\r\n"
    static const struct {
        ScriptedReply script[2];
        const char *wait;
    } cases[] = {
        {{{503, NULL, "retry-after: 120\r\n"}}, "due in 120 s"},
        {{{429, NULL, NOON "Retry-After: Wed, 01 Jan 2020 12:10:00 GMT\r\n"}}, "due in 600 s"},
        {{{403, MESSAGE("API rate limit exceeded"),
           NOON "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 1577880900\r\n"}},
         "due in 901 s"},
        {{{403, MESSAGE("You have exceeded a secondary rate limit")}}, "due in 60 s"},
        {{{429, NULL, "Retry-After: 99999999999999999999999\r\n"}}, "past --timeout"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GitHub *github = github_serve(cases[i].script);
        expect_end(github, upload("--timeout", "50"), 3, 1, cases[i].wait);
    }
}

Test(upload, ends_when_the_server_never_answers) {
    GitHub *github = github_serve(SCRIPT({REPLY_NEVER}));
    Outcome outcome = upload("--timeout", "1");
    github_stop(github);
    assert_status(outcome, 3);
    assert_contains(outcome.errors, "past --timeout");
}

Test(upload, tells_failed_processing_from_unknown) {
    GitHub *github = github_serve(SCRIPT(
        {REPLY_AS_USUAL}, {200, STATE("\"failed\",\"errors\":[\"rejecting SARIF\",\"b\"]")}));
    expect_end(github, upload(), 2, 2, "rejecting SARIF; b");
    github = github_serve(SCRIPT({REPLY_AS_USUAL}, {403, MESSAGE("Forbidden")}));
    expect_end(github, upload(), 3, 2, UPLOAD_ID " was accepted and may yet be processed");
    github = github_serve(SCRIPT({REPLY_AS_USUAL}, {200, STATE("\"pending\"")}));
    expect_end(github, upload("--timeout", "0.2"), 3, 2, "still pending");
}

Test(upload, a_run_with_skips_is_called_whole_only_on_request) {
    write_file("out.sarif",
               "{\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"x\"}"
               "},\"invocations\":[{\"executionSuccessful\":false}]}]}");
    const char *success = "runs.0.invocations.0.executionSuccessful";
    GitHub *github = github_serve(SCRIPT(
        {REPLY_AS_USUAL}, {200, STATE("\"failed\",\"errors\":[\"unsuccessful execution\"]")}));
    expect_end(github, upload(), 2, 2, "or add --partial");
    cr_assert_str_eq(json_text_at(github_sarif(&github->requests[0]), success), "false");
    github = github_serve(NULL);
    expect_end(github, upload("--partial"), 0, 2, "will close any alerts");
    cr_assert_str_eq(json_text_at(github_sarif(&github->requests[0]), success), "true");
}

Test(upload, a_filtered_log_is_sent_only_on_request) {
    write_file("race.c", read_file(project_path("examples/rules/data-race.c")));
    assert_status(run_heddle("check", "race.c", "--sarif", "old.sarif"), 1);
    assert_status(run_heddle("check", "race.c", "--baseline=old.sarif", "--sarif=out.sarif"), 0);
    GitHub *github = github_serve(NULL);
    expect_end(github, upload(), 2, 0, "--baseline left findings out");
    github = github_serve(NULL);
    expect_end(github, upload("--partial"), 0, 2, "Uploaded 0 results");
}

Test(upload, follows_a_renamed_repository) {
    GitHub *github =
        github_serve(SCRIPT({307, NULL, "Location: /repositories/7/code-scanning/sarifs\r\n"}));
    expect_end(github, upload(), 0, 3, "processed");
    assert_contains(github->requests[1].head, "POST /repositories/7/code-scanning/sarifs ");
    assert_contains(github->requests[2].head, "GET /repositories/7/code-scanning/sarifs/");
}

Test(upload, the_token_goes_to_no_server_that_a_reply_or_a_setting_of_curl_names) {
    GitHub *other = github_start(NULL);
    const char *location = arena_printf(test_arena(), "Location: %s/x\r\n", other->url);
    const char *receipt =
        arena_printf(test_arena(), "{\"id\":\"" UPLOAD_ID "\",\"url\":\"%s/x\"}", other->url);
    write_file(".curlrc", "location-trusted\ntrace-ascii = trace.log\n");
    setenv("http_proxy", other->url, true);
    GitHub *github = github_serve(SCRIPT({307, NULL, location}));
    expect_end(github, upload(), 2, 1, "does not take the token there");
    github = github_serve(SCRIPT({202, receipt}));
    expect_end(github, upload(), 0, 2, "processed");
    github = github_serve(SCRIPT({307, NULL, "Location: /" TEST_TOKEN "\r\n"}));
    expect_end(github, upload(), 2, 1, "redirects");
    github_stop(other);
    cr_assert_eq(other->count, 0);
    cr_assert_not(file_exists("trace.log"));
}

Test(upload, takes_a_token_only_from_the_environment_or_a_pipe) {
    unsetenv("GITHUB_TOKEN");
    GitHub *github = github_serve(NULL);
    expect_end(github, upload(), 2, 0, "there is no token");
    github = github_serve(NULL);
    expect_end(github, upload("--token", TEST_TOKEN), 2, 0, "--token-stdin");
    github = github_serve(NULL);
    expect_end(github,
               run_command("sh", "-c", "echo \"$1\" | \"$0\" upload out.sarif --token-stdin",
                           heddle_path(), TEST_TOKEN),
               0, 2, "processed");
    setenv("GITHUB_TOKEN", TEST_TOKEN "\"\noutput = stolen", true);
    github = github_serve(NULL);
    expect_end(github, upload(), 2, 0, "GITHUB_TOKEN does not hold a token");
}

Test(upload, a_dry_run_sends_nothing) {
    GitHub *github = github_serve(NULL);
    expect_end(github, upload("--dry-run"), 0, 0, "token       GITHUB_TOKEN\n");
    cr_assert_not(file_exists("curl.log"));
}

static const char *repeated(const char *item, size_t count) {
    Text text = {.arena = test_arena()};
    for (size_t i = 0; i < count; i++) {
        text_printf(&text, "%s%s", i ? "," : "", item);
    }
    return text_string(&text);
}

static Outcome plan_runs(const char *runs) {
    write_file("out.sarif",
               arena_printf(test_arena(), "{\"version\":\"2.1.0\",\"runs\":[%s]}", runs));
    return upload("--dry-run");
}

Test(upload, holds_a_log_to_each_limit_of_github) {
#define TOOL "{\"tool\":{\"driver\":{\"name\":\"x\""
    static const struct {
        const char *before, *after, *what;
        size_t most;
    } cases[] = {
        {TOOL "}},\"results\":[", "]}", "results in a run", 25000},
        {TOOL ",\"rules\":[", "]}}}", "rules in a run", 25000},
        {TOOL "},\"extensions\":[", "]}}", "tool extensions", 100},
        {TOOL "}},\"results\":[{\"locations\":[", "]}]}", "locations in a result", 1000},
        {TOOL "}},\"results\":[{\"codeFlows\":[{\"threadFlows\":[{\"locations\":[1]}]},"
              "{\"threadFlows\":[{\"locations\":[",
         "]}]}]}]}", "flow steps", 9999},
        {TOOL ",\"rules\":[{\"properties\":{\"tags\":[", "]}}]}}}", "tags on a rule", 20},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t excess = 0; excess <= 1; excess++) {
            Outcome outcome =
                plan_runs(arena_printf(test_arena(), "%s%s%s", cases[i].before,
                                       repeated("1", cases[i].most + excess), cases[i].after));
            assert_status(outcome, excess ? 2 : 0);
            if (excess) {
                assert_contains(outcome.errors, cases[i].what);
                assert_contains(outcome.errors, "heddle report");
            }
        }
    }
    assert_contains(plan_runs(repeated(RUN, 21)).errors, "has 21 runs");
    assert_contains(plan_runs(repeated(RUN, 2)).errors, "in one category");
    const char *many = arena_printf(test_arena(), TOOL "}},\"results\":[%s]}", repeated("1", 5001));
    assert_contains(plan_runs(many).errors, "GitHub keeps 5000");
}

Test(upload, refuses_more_than_ten_megabytes_of_gzip) {
    Text noise = {.arena = test_arena()};
    unsigned seed = 1;
    while (noise.length < 14 * 1000 * 1000) {
        text_add_char(&noise, (char)(']' + rand_r(&seed) % 33 - (rand_r(&seed) % 2) * 58));
    }
    Outcome outcome = plan_runs(arena_printf(test_arena(), TOOL "}},\"x\":\"%s\"}", noise.data));
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "MB when compressed");
}

Test(upload, names_what_is_wrong_with_a_file) {
    static const char *const cases[][2] = {
        {"", "not valid JSON"},
        {"[]", "not a SARIF 2.1.0 log"},
        {"{\"version\":\"2.0.0\",\"runs\":[" RUN "]}", "not a SARIF 2.1.0 log"},
        {"{\"version\":\"2.1.0\",\"runs\":[]}", "with a run"},
        {"{\"version\":\"2.1.0\",\"runs\":[null,3,{\"invocations\":[null,4]}]}",
         "tool.driver.name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("out.sarif", cases[i][0]);
        GitHub *github = github_serve(NULL);
        expect_end(github, upload("--category", "c"), 2, 0, cases[i][1]);
    }
    assert_contains(upload("other.sarif").errors, "merges several");
    assert_contains(run_heddle("upload").errors, "name the SARIF file");
}
