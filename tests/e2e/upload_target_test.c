// Where `heddle upload` would send. These are dry runs: none connects to anything.
#include "base/file.h"
#include "tests/support/github.h"

#define plan(...) run_heddle("upload", "--dry-run", "out.sarif", ##__VA_ARGS__)

static void enter_checkout(void) {
    scratch_enter();
    isolate_from_github();
    write_file("out.sarif",
               "{\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"x\"}}}]}");
    write_file("main.c", "int main(void) {}\n");
    commit_all();
    git("remote", "add", "origin", "git@github.com:owner/name.git");
}

static void leave_checkout(void) {
    bool has_run_curl = file_exists("curl.log");
    scratch_leave();
    cr_assert_not(has_run_curl);
}

TestSuite(upload_target, .init = enter_checkout, .fini = leave_checkout);

static void expect_row(Outcome outcome, const char *name, const char *value) {
    assert_status(outcome, 0);
    assert_contains(outcome.output, arena_printf(test_arena(), "  %-11s %s\n", name, value));
}

static void expect_refusal(Outcome outcome, const char *cause) {
    assert_status(outcome, 2);
    assert_contains(outcome.errors, cause);
    assert_lacks(outcome.errors, TEST_TOKEN);
}

static const char *commit_more(void) {
    git("commit", "--quiet", "--allow-empty", "--message=More");
    return git("rev-parse", "HEAD");
}

Test(upload_target, reads_every_form_of_remote) {
    static const char *const remotes[] = {
        "https://github.com/owner/name",
        "https://GitHub.com/owner/name.git/",
        ("https://x-access-token:" TEST_TOKEN "@github.com/owner/name.git"),
        "ssh://git@ssh.github.com:443/owner/name.git",
        "git://github.com/owner/name.git",
        "github.com:/owner/name",
        "hub:owner/name",
    };
    git("config", "url.git@github.com:.insteadOf", "hub:");
    for (size_t i = 0; i < COUNT_OF(remotes); i++) {
        git("remote", "set-url", "origin", remotes[i]);
        Outcome outcome = plan();
        expect_row(outcome, "url", "https://api.github.com" SARIFS_PATH);
        assert_lacks(outcome.output, TEST_TOKEN);
    }
    expect_row(plan(), "commit", git("rev-parse", "HEAD"));
    expect_row(plan(), "ref", "refs/heads/main");
}

Test(upload_target, picks_the_remote_of_the_branch_on_the_host) {
    git("remote", "add", "fork", "git@github.com:other/fork.js.git");
    expect_row(plan(), "repository", "owner/name");
    git("config", "branch.main.remote", "fork");
    expect_row(plan(), "repository", "other/fork.js");
    git("remote", "set-url", "fork", "git@git.example:other/fork.git");
    expect_row(plan(), "repository", "owner/name");
    expect_row(plan("--host", "git.example"), "repository", "other/fork");
    expect_row(plan("--repo", "a/b"), "repository", "a/b");
}

Test(upload_target, a_remote_cannot_choose_the_host) {
    static const char *const remotes[] = {
        "git@git.example:owner/name.git",
        "https://github.com.example/owner/name",
        "https://github.com@git.example/owner/name",
        ("https://" TEST_TOKEN "@tenant.ghe.com/owner/name"),
    };
    for (size_t i = 0; i < COUNT_OF(remotes); i++) {
        git("remote", "set-url", "origin", remotes[i]);
        expect_refusal(plan(), "a host that you name");
        expect_refusal(plan("--repo", "owner/name"), "a host that you name");
    }
    git("remote", "set-url", "origin", "../owner/name");
    expect_refusal(plan(), "--repo OWNER/NAME");
}

Test(upload_target, knows_the_api_of_each_kind_of_host) {
    static const char *const hosts[][2] = {
        {"github.com", "https://api.github.com"},
        {"tenant.ghe.com", "https://api.tenant.ghe.com"},
        {"https://api.tenant.ghe.com/", "https://api.tenant.ghe.com"},
        {"Git.Example:8443", "https://git.example:8443/api/v3"},
        {"http://[::1]:81", "http://[::1]:81/api/v3"},
        {"http://localhost", "http://localhost/api/v3"},
    };
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        expect_row(plan("--host", hosts[i][0]), "url",
                   arena_printf(test_arena(), "%s" SARIFS_PATH, hosts[i][1]));
    }
    setenv("GH_HOST", "one.example", true);
    expect_row(plan(), "url", "https://one.example/api/v3" SARIFS_PATH);
    setenv("GITHUB_API_URL", "https://two.example/api/v3/", true);
    expect_row(plan(), "url", "https://two.example/api/v3" SARIFS_PATH);
    setenv("GH_ENTERPRISE_TOKEN", TEST_TOKEN, true);
    expect_row(plan(), "token", "GH_ENTERPRISE_TOKEN");
    expect_row(plan("--host", "github.com"), "token", "(none)");
}

Test(upload_target, refuses_addresses_that_would_expose_the_token) {
    static const char *const cases[][2] = {
        {"http://git.example", "plain http"},
        {"http://127.0.0.1.example", "plain http"},
        {"http://localhost.example", "plain http"},
        {"http://localhost@git.example", "user name"},
        {"https://user:" TEST_TOKEN "@git.example", "user name"},
        {"http://git.example#.localhost", "not of the form"},
        {"https://git.example:99999", "not of the form"},
        {"https://git.example/{a,b}", "not of the form"},
        {"https://", "not of the form"},
        {"ftp://git.example", "https://"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(plan("--api-url", cases[i][0]), cases[i][1]);
    }
    expect_refusal(plan("--repo", "owner/.."), "OWNER/NAME");
    expect_refusal(plan("--repo", "owner/name/x?y"), "OWNER/NAME");
}

Test(upload_target, a_detached_head_takes_the_one_ref_that_is_at_it) {
    git("checkout", "--quiet", "--detach");
    expect_row(plan(), "ref", "refs/heads/main");
    commit_more();
    expect_refusal(plan(), "at the tip of no branch");
    git("tag", "--annotate", "--message=One", "v1");
    expect_row(plan(), "ref", "refs/tags/v1");
    git("update-ref", "refs/remotes/origin/fix/ü", "HEAD");
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/fix/ü");
    expect_row(plan(), "ref", "refs/heads/fix/ü");
    git("update-ref", "refs/remotes/origin/other", "HEAD");
    expect_refusal(plan(), "refs/heads/fix/ü, refs/heads/other");
}

Test(upload_target, a_branch_keeps_its_name_unless_it_is_a_pull_request) {
    git("checkout", "--quiet", "-b", "topic");
    git("config", "branch.topic.merge", "refs/heads/main");
    expect_row(plan(), "ref", "refs/heads/topic");
    git("config", "branch.topic.merge", "refs/pull/9/head");
    expect_row(plan(), "ref", "refs/pull/9/head");
    write_file("main.c", "\nint main(void) {}\n");
    assert_contains(plan().errors, "changed since the commit");
}

Test(upload_target, options_take_short_names) {
    const char *first = git("rev-parse", "HEAD");
    git("tag", "v1");
    commit_more();
    expect_row(plan("--commit", "HEAD~"), "commit", first);
    expect_row(plan("--commit", "HEAD~"), "ref", "refs/tags/v1");
    expect_row(plan("--ref", "v1"), "ref", "refs/tags/v1");
    expect_row(plan("--ref", "next"), "ref", "refs/heads/next");
    expect_row(plan("--ref", "HEAD"), "ref", "refs/heads/main");
    expect_row(plan("--ref", "pull/3/head"), "ref", "refs/pull/3/head");
    git("update-ref", "refs/remotes/origin/main", "HEAD");
    expect_refusal(plan("--ref", "origin/main"), "no ref that GitHub takes");
    expect_refusal(plan("--commit", "--all"), "no commit of this checkout");
    expect_refusal(plan("--ref", "refs/remotes/origin/main"), "no ref that GitHub takes");
}

Test(upload_target, follows_what_a_pull_request_job_checked_out) {
    const char *base = git("rev-parse", "HEAD");
    git("checkout", "--quiet", "--detach");
    const char *head = commit_more();
    const char *merge = git("commit-tree", "-p", base, "-p", head, "-m", "Merge", "HEAD^{tree}");
    setenv("GITHUB_SHA", merge, true);
    setenv("GITHUB_REF", "refs/pull/7/merge", true);
    expect_row(plan(), "ref", "refs/pull/7/head");
    expect_row(plan(), "commit", head);
    git("checkout", "--quiet", merge);
    expect_row(plan(), "ref", "refs/pull/7/merge");
    expect_row(plan(), "commit", merge);

    // As under `pull_request_target`.
    write_file("event.json",
               arena_printf(test_arena(),
                            "{\"pull_request\":{\"number\":7,\"head\":{\"sha\":\"%s\"}}}", head));
    setenv("GITHUB_EVENT_PATH", "event.json", true);
    setenv("GITHUB_SHA", base, true);
    setenv("GITHUB_REF", "refs/heads/main", true);
    expect_refusal(plan(), "nor that of pull request 7");
    git("update-ref", "refs/remotes/pull/7/merge", merge);
    expect_row(plan(), "ref", "refs/pull/7/merge");
    git("checkout", "--quiet", head);
    expect_row(plan(), "ref", "refs/pull/7/head");

    unsetenv("GITHUB_EVENT_PATH");
    expect_row(plan(), "commit", base);
    assert_contains(plan().errors, "the results go to GITHUB_SHA");
}

Test(upload_target, needs_no_git_when_all_is_given) {
    directory_remove(".git");
    expect_refusal(plan("--repo", "a/b"), "not a git repository");
    setenv("PATH", "/nonexistent", true);
    expect_refusal(plan("--repo", "a/b"), "git is not in PATH");
    expect_row(plan("--repo", "a/b", "--commit", TEST_COMMIT, "--ref", "main"), "commit",
               TEST_COMMIT);
}
