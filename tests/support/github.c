#include "tests/support/github.h"

#include <arpa/inet.h>
#include <unistd.h>

#include "base/path.h"

static bool receive_more(int connection, Text *text) {
    char buffer[1 << 16];
    ssize_t count = recv(connection, buffer, sizeof buffer, 0);
    if (count > 0) {
        text_add_bytes(text, buffer, (size_t)count);
    }
    return count > 0;
}

static Request receive(Arena *arena, int connection) {
    Text text = {.arena = arena};
    while (!strstr(text_string(&text), "\r\n\r\n")) {
        if (!receive_more(connection, &text)) {
            return (Request){"", ""};
        }
    }
    const char *start = text_string(&text);
    size_t head_size = (size_t)(strstr(start, "\r\n\r\n") - start) + strlen("\r\n\r\n");
    const char *head = arena_strndup(arena, start, head_size);
    const char *length = strcasestr(head, "content-length:");
    size_t body_size = length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0;
    while (text.length < head_size + body_size && receive_more(connection, &text)) {
    }
    return (Request){head, text_string(&text) + head_size};
}

static bool has_required_fields(const char *text) {
    json_object *body = json_tokener_parse(text);
    const char *commit = json_object_get_string(json_object_object_get(body, "commit_sha"));
    const char *ref = json_object_get_string(json_object_object_get(body, "ref"));
    const char *sarif = json_object_get_string(json_object_object_get(body, "sarif"));
    bool has_all = commit && strspn(commit, "0123456789abcdef") == 40 && ref &&
                   starts_with(ref, "refs/") && sarif && starts_with(sarif, "H4sI");
    json_object_put(body);
    return has_all;
}

static ScriptedReply usual_reply(const Request *request) {
    if (!strstr(request->head, "\r\nAuthorization: Bearer " TEST_TOKEN "\r\n")) {
        return (ScriptedReply){401, "{\"message\":\"Bad credentials\"}"};
    }
    if (starts_with(request->head, "POST ") && strstr(request->head, "/code-scanning/sarifs ")) {
        return has_required_fields(request->body)
                   ? (ScriptedReply){202, "{\"id\":\"" UPLOAD_ID "\"}"}
                   : (ScriptedReply){400, "{\"message\":\"Invalid request.\"}"};
    }
    if (starts_with(request->head, "GET ") && strstr(request->head, "/sarifs/" UPLOAD_ID " ")) {
        return (ScriptedReply){200, "{\"processing_status\":\"complete\",\"errors\":null}"};
    }
    return (ScriptedReply){404, "{\"message\":\"Not Found\"}"};
}

static void answer(GitHub *github, int connection, const Request *request) {
    ScriptedReply reply = {REPLY_AS_USUAL};
    if (github->script && github->script->status) {
        reply = *github->script++;
    }
    reply = reply.status == REPLY_AS_USUAL ? usual_reply(request) : reply;
    if (reply.status == REPLY_NEVER) {
        receive(github->arena, connection); // Until the client gives up.
    } else if (reply.status != REPLY_HANG_UP) {
        const char *body = reply.body ? reply.body : "";
        const char *text = arena_printf(
            github->arena,
            "HTTP/1.1 %d Reply\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
            "Connection: close\r\n%s\r\n%s",
            reply.status, strlen(body), reply.headers ? reply.headers : "", body);
        send(connection, text, strlen(text), MSG_NOSIGNAL);
    }
}

static void *serve(void *argument) {
    GitHub *github = argument;
    for (int connection; github->count < MOST_REQUESTS &&
                         (connection = accept4(github->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        Request *request = &github->requests[github->count];
        *request = receive(github->arena, connection);
        github->count++;
        answer(github, connection, request);
        close(connection);
    }
    return NULL;
}

GitHub *github_start(const ScriptedReply *script) {
    GitHub *github = arena_new(test_arena(), GitHub);
    github->arena = arena_create();
    arena_adopt(test_arena(), github->arena);
    github->script = script;
    github->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    cr_assert(bind(github->listener, (struct sockaddr *)&address, size) == 0 &&
              listen(github->listener, 4) == 0 &&
              getsockname(github->listener, (struct sockaddr *)&address, &size) == 0);
    github->url = arena_printf(test_arena(), "http://127.0.0.1:%u", ntohs(address.sin_port));
    cr_assert_eq(pthread_create(&github->thread, NULL, serve, github), 0);
    return github;
}

GitHub *github_serve(const ScriptedReply *script) {
    GitHub *github = github_start(script);
    setenv("GITHUB_API_URL", github->url, true);
    return github;
}

void github_stop(GitHub *github) {
    shutdown(github->listener, SHUT_RDWR);
    pthread_join(github->thread, NULL);
    close(github->listener);
}

json_object *github_sarif(const Request *request) {
    write_file("received.base64", json_text_at(parse_json(request->body), "sarif"));
    Outcome unpacked =
        run_command("bash", "-o", "pipefail", "-c", "base64 -d received.base64 | gzip -d");
    assert_status(unpacked, 0);
    return parse_json(unpacked.output);
}

static void clear_variables(void) {
    StringVec names = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *name = arena_strndup(test_arena(), *entry, strcspn(*entry, "="));
        if (starts_with(name, "GIT") || starts_with(name, "GH_") || starts_with(name, "XDG_") ||
            strcasestr(name, "_proxy")) {
            vec_push(test_arena(), &names, name);
        }
    }
    vec_each(name, &names) {
        unsetenv(*name);
    }
}

void isolate_from_github(void) {
    Arena *arena = test_arena();
    const char *here = path_resolve(arena, ".");
    const char *curl = path_find_program(arena, "curl");
    cr_assert(curl, "curl is not installed");
    clear_variables();
    write_file(".shims/curl",
               arena_printf(arena,
                            "#!/bin/sh\n"
                            "{ echo \"$@\"; env; } >>\"$HOME/curl.log\"\n"
                            "for last; do :; done\n"
                            "case $last in http*://127.0.0.1:*) exec '%s' \"$@\" ;; esac\n"
                            "echo \"the tests do not connect to $last\" >&2; exit 99\n",
                            curl));
    assert_status(run_command("chmod", "+x", ".shims/curl"), 0);
    write_file(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
    setenv("PATH", arena_printf(arena, "%s/.shims:%s", here, getenv("PATH")), true);
    setenv("HOME", here, true);
    setenv("TMPDIR", here, true);
    setenv("GIT_CONFIG_NOSYSTEM", "1", true);
    setenv("GIT_CEILING_DIRECTORIES", path_directory(arena, here), true);
}

const char *git_words(const char *const words[]) {
    Outcome outcome = run_words(words);
    assert_status(outcome, 0);
    return arena_strndup(test_arena(), outcome.output, strcspn(outcome.output, "\n"));
}

void commit_all(void) {
    git("init", "--quiet", "--initial-branch=main");
    git("add", "--all");
    git("commit", "--quiet", "--message=Start");
}

void assert_token_unseen(Outcome outcome) {
    assert_lacks(outcome.output, TEST_TOKEN);
    assert_lacks(outcome.errors, TEST_TOKEN);
    assert_status(run_command("grep", "-rlF", TEST_TOKEN, "."), 1);
}
