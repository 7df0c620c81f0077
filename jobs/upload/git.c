#include "jobs/upload/git.h"

#include <string.h>

#include "base/path.h"
#include "base/process.h"
#include "jobs/upload/token.h"
#include "jobs/upload/url.h"

enum {
    GIT_SECONDS = 30,
    LONGEST_ANSWER = 1 << 24,
};

static bool run_git(Arena *arena, const char *const words[], ProcessResult *result) {
    ProcessSpec spec = {.environment = token_free_environment(arena),
                        .timeout = GIT_SECONDS,
                        .output_limit = LONGEST_ANSWER};
    vec_push(arena, &spec.environment, "GIT_OPTIONAL_LOCKS=0");
    vec_push(arena, &spec.arguments, "git");
    for (size_t i = 0; words[i]; i++) {
        vec_push(arena, &spec.arguments, words[i]);
    }
    Error ignored;
    return process_run(arena, &spec, result, &ignored) && process_succeeded(result);
}

const char *git_ask_words(Arena *arena, const char *const words[]) {
    ProcessResult result;
    if (!run_git(arena, words, &result) || result.output.length < 2) {
        return NULL;
    }
    return arena_strndup(arena, result.output.data, result.output.length - 1);
}

StringVec git_lines(Arena *arena, const char *answer) {
    StringVec lines = {0};
    for (char *rest = answer ? arena_strdup(arena, answer) : NULL; rest;) {
        vec_push(arena, &lines, strsep(&rest, "\n"));
    }
    return lines;
}

const char *git_explain_absence(Arena *arena) {
    if (!path_find_program(arena, "git")) {
        return "git is not in PATH";
    }
    ProcessResult result;
    if (run_git(arena, (const char *const[]){"rev-parse", "--git-dir", NULL}, &result)) {
        return "the repository has no commit yet";
    }
    const char *complaint = text_string(&result.errors);
    return arena_printf(arena, "git says \"%.*s\"", (int)strcspn(complaint, "\n"), complaint);
}

const char *git_branch(Arena *arena) {
    const char *ref = git_ask(arena, "symbolic-ref", "--quiet", "HEAD");
    return ref && starts_with(ref, "refs/heads/") ? ref + strlen("refs/heads/") : NULL;
}

// The last two parts of the path, without `.git`.
static const char *repository_in(Arena *arena, const char *path) {
    StringVec parts = {0};
    for (char *rest = arena_strdup(arena, path); rest;) {
        const char *part = strsep(&rest, "/");
        if (part[0]) {
            vec_push(arena, &parts, part);
        }
    }
    if (parts.count < 2) {
        return NULL;
    }
    const char *name = vec_pop(&parts);
    size_t length = strlen(name) - (ends_with(name, ".git") ? strlen(".git") : 0);
    return arena_printf(arena, "%s/%.*s", vec_last(&parts), (int)length, name);
}

// Reads SCHEME://[USER@]HOST[:PORT]/PATH, and [USER@]HOST:PATH as scp writes it.
static bool read_address(Arena *arena, const char *address, GitRemote *remote) {
    const char *scheme_end = strstr(address, "://");
    const char *host = scheme_end ? scheme_end + strlen("://") : address;
    const char *end = host + strcspn(host, scheme_end ? "/" : ":/");
    if (*end != (scheme_end ? '/' : ':')) {
        return false;
    }
    const char *user_end = memrchr(host, '@', (size_t)(end - host));
    host = user_end ? user_end + 1 : host;
    remote->host = lower_case(arena, host, strcspn(host, ":/"));
    remote->repository = repository_in(arena, end + 1);
    return remote->repository && is_plain_word(remote->host, ".-_");
}

GitRemoteVec git_remotes(Arena *arena) {
    StringVec all = git_lines(arena, git_ask(arena, "remote"));
    const char *branch = git_branch(arena);
    const char *tracked =
        branch ? git_ask(arena, "config", arena_printf(arena, "branch.%s.remote", branch)) : NULL;
    StringVec wanted = {0};
    vec_push(arena, &wanted, tracked ? tracked : "origin");
    vec_push(arena, &wanted, "origin");
    vec_append(arena, &wanted, &all);

    StringVec seen = {0};
    GitRemoteVec remotes = {0};
    vec_each(name, &wanted) {
        if (!strings_contain(&all, *name) || strings_contain(&seen, *name)) {
            continue;
        }
        vec_push(arena, &seen, *name);
        const char *address = git_ask(arena, "remote", "get-url", "--", *name);
        GitRemote remote = {*name};
        if (address && read_address(arena, address, &remote)) {
            vec_push(arena, &remotes, remote);
        }
    }
    return remotes;
}
