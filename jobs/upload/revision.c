#include "jobs/upload/revision.h"

#include <string.h>

#include "base/environment.h"
#include "base/json.h"
#include "base/text.h"
#include "jobs/upload/git.h"

// Of SHA-1 or SHA-256.
static bool is_full_hash(const char *text) {
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    return !text[digits] && (digits == 40 || digits == 64);
}

static const char *resolve_commit(Arena *arena, const char *name) {
    if (is_full_hash(name)) {
        return name;
    }
    return name[0] == '-' ? NULL
                          : git_ask(arena, "rev-parse", "--verify", "--quiet",
                                    arena_printf(arena, "%s^{commit}", name));
}

// The refs below `prefix` that are at the commit, each renamed to lie below `renamed`.
static StringVec refs_at(Arena *arena, const char *commit, const char *prefix,
                         const char *renamed) {
    StringVec found = git_lines(arena, git_ask(arena, "for-each-ref", "--format=%(refname)",
                                               "--points-at", commit, prefix));
    StringVec refs = {0};
    vec_each(ref, &found) {
        if (starts_with(*ref, prefix) && !ends_with(*ref, "/HEAD")) {
            vec_push(arena, &refs, arena_printf(arena, "%s%s", renamed, *ref + strlen(prefix)));
        }
    }
    return refs;
}

static bool find_detached_ref(Arena *arena, const char *remote, Revision *revision, Error *error) {
    const char *const places[][2] = {
        {"refs/remotes/pull/", "refs/pull/"},
        {arena_printf(arena, "refs/remotes/%s/", remote ? remote : "origin"), "refs/heads/"},
        {"refs/heads/", "refs/heads/"},
        {"refs/tags/", "refs/tags/"},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        StringVec refs = refs_at(arena, revision->commit, places[i][0], places[i][1]);
        if (refs.count) {
            revision->ref = refs.items[0];
            return refs.count == 1 ||
                   fail(error, "commit %.12s is at several refs; pick one with --ref: %s",
                        revision->commit, strings_join(arena, &refs, ", "));
        }
    }
    return fail(error,
                "commit %.12s is at the tip of no branch and has no tag; give --ref "
                "refs/heads/BRANCH or --ref refs/pull/NUMBER/head",
                revision->commit);
}

// A branch keeps its own name whatever it tracks: a topic that tracks main is not main.
static const char *ref_of_branch(Arena *arena, const char *branch) {
    const char *tracked = git_ask(arena, "config", arena_printf(arena, "branch.%s.merge", branch));
    return tracked && starts_with(tracked, "refs/pull/")
               ? tracked
               : arena_printf(arena, "refs/heads/%s", branch);
}

static const char *full_ref(Arena *arena, const char *name) {
    if (starts_with(name, "refs/")) {
        return name;
    }
    const char *branch = arena_printf(arena, "refs/heads/%s", name);
    const char *tag = arena_printf(arena, "refs/tags/%s", name);
    const char *remote = arena_printf(arena, "refs/remotes/%s", name);
    if (resolve_commit(arena, branch)) {
        return branch;
    }
    if (resolve_commit(arena, tag)) {
        return tag;
    }
    if (starts_with(name, "pull/")) {
        return arena_printf(arena, "refs/%s", name);
    }
    return resolve_commit(arena, remote) ? remote : branch;
}

typedef struct {
    unsigned long number; // 0 if the job is not for a pull request.
    const char *head;     // May be NULL.
} PullRequest;

static PullRequest pull_request_of_job(Arena *arena, const Revision *job) {
    PullRequest pull = {0};
    if (starts_with(job->ref, "refs/pull/")) {
        pull.number = strtoul(job->ref + strlen("refs/pull/"), NULL, 10);
        pull.head = resolve_commit(arena, arena_printf(arena, "%s^2", job->commit));
    }
    Error ignored;
    const char *path = environment_value("GITHUB_EVENT_PATH");
    json_object *event = path ? json_parse_file(path, &ignored) : NULL;
    json_object *number = NULL;
    json_object *head = NULL;
    if (json_pointer_get(event, "/pull_request/number", &number) == 0 &&
        json_pointer_get(event, "/pull_request/head/sha", &head) == 0 && head) {
        pull = (PullRequest){json_object_get_uint64(number),
                             arena_strdup(arena, json_object_get_string(head))};
    }
    json_object_put(event);
    return pull;
}

// A job of GitHub Actions may check out a pull request's head in place of its merge; and under
// `pull_request_target` the variables name the base branch, where these results do not belong.
static bool follow_pull_request(Arena *arena, const char *commit, Revision *job, Error *error) {
    PullRequest pull = pull_request_of_job(arena, job);
    if (!pull.number) {
        return true;
    }
    const char *merge = arena_printf(arena, "refs/pull/%lu/merge", pull.number);
    StringVec fetched = refs_at(arena, commit, "refs/remotes/pull/", "refs/pull/");
    if (same_string(commit, pull.head)) {
        *job = (Revision){commit, arena_printf(arena, "refs/pull/%lu/head", pull.number)};
    } else if (strings_contain(&fetched, merge)) {
        *job = (Revision){commit, merge};
    }
    return starts_with(job->ref, "refs/pull/") ||
           fail(error,
                "commit %.12s is neither that of %s nor that of pull request %lu; give --commit "
                "and --ref",
                commit, job->ref, pull.number);
}

static bool find_commit(Arena *arena, const UploadRequest *request, const char *head,
                        Revision *revision, Error *error) {
    const char *name = request->commit ? request->commit : environment_value("GITHUB_SHA");
    revision->commit = name ? resolve_commit(arena, name) : head;
    if (revision->commit) {
        return true;
    }
    return name ? fail(error, "%s: `%s` is no commit of this checkout, and not a full hash",
                       request->commit ? "--commit" : "GITHUB_SHA", name)
                : fail(error, "cannot tell the commit, as %s; give --commit and --ref",
                       git_explain_absence(arena));
}

static bool find_ref(Arena *arena, const UploadRequest *request, const char *remote,
                     const char *head, Revision *revision, Error *error) {
    if (request->ref && !same_string(request->ref, "HEAD")) {
        revision->ref = full_ref(arena, request->ref);
        return true;
    }
    Revision job = {environment_value("GITHUB_SHA"), environment_value("GITHUB_REF")};
    if (job.ref) {
        const char *analysed = request->commit ? revision->commit : head;
        bool is_other = analysed && job.commit && !same_string(analysed, job.commit);
        if (is_other && !follow_pull_request(arena, analysed, &job, error)) {
            return false;
        }
        *revision =
            (Revision){is_other && !request->commit ? job.commit : revision->commit, job.ref};
        return true;
    }
    const char *branch = same_string(revision->commit, head) ? git_branch(arena) : NULL;
    revision->ref = branch ? ref_of_branch(arena, branch) : NULL;
    return branch || find_detached_ref(arena, remote, revision, error);
}

static bool is_ref_for_github(const char *ref) {
    return (starts_with(ref, "refs/heads/") || starts_with(ref, "refs/tags/") ||
            starts_with(ref, "refs/pull/")) &&
           !ends_with(ref, "/") && !strpbrk(ref, " \t\r\n~^:?*[\\");
}

bool revision_find(const UploadRequest *request, const char *remote, Report *report,
                   Revision *revision, Error *error) {
    Arena *arena = report->arena;
    const char *head = resolve_commit(arena, "HEAD");
    if (!find_commit(arena, request, head, revision, error) ||
        !find_ref(arena, request, remote, head, revision, error)) {
        return false;
    }
    if (!is_ref_for_github(revision->ref)) {
        return fail(error,
                    "`%s` is no ref that GitHub takes; give --ref refs/heads/BRANCH, "
                    "refs/tags/TAG, refs/pull/NUMBER/merge or refs/pull/NUMBER/head",
                    revision->ref);
    }
    if (head && !request->commit && !same_string(head, revision->commit)) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "the checkout is at %.12s, but the results go to GITHUB_SHA, %.12s; "
                      "--commit and --ref change that",
                      head, revision->commit);
    } else if (same_string(head, revision->commit) &&
               git_ask(arena, "-c", "core.fsmonitor=", "status", "--porcelain",
                       "--untracked-files=no", "--", ":/*.[chi]")) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "C files have changed since the commit, so alerts may point at wrong lines");
    }
    return true;
}
