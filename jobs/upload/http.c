#include "jobs/upload/http.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/words.h"

enum {
    LONGEST_REPLY = 1 << 22,
    MOST_QUOTED_ERRORS = 5,
    GRACE_SECONDS = 5, // For curl to stop by itself, and say why.
};

// curl's exit statuses for a name that did not resolve, a connection that failed, stalled or broke,
// and a reply that was empty or cut off. A bad certificate is not among them.
static bool is_passing_failure(int status) {
    static const int passing[] = {5, 6, 7, 16, 18, 28, 35, 52, 55, 56, 92};
    for (size_t i = 0; i < COUNT_OF(passing); i++) {
        if (passing[i] == status) {
            return true;
        }
    }
    return false;
}

// Returns a descriptor, or -1.
static int nameless_file(const char *text, unsigned flags, Error *error) {
    int descriptor = memfd_create("heddle-upload", flags);
    if (descriptor < 0) {
        error_set(error, "cannot hold the request in memory: %s", strerror(errno));
    } else if (!file_write_all(descriptor, "the request", text, strlen(text), error)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static StringVec curl_arguments(Arena *arena, const Url *url, int body_file, double seconds) {
    StringVec words = {0};
    // -q must come first. It keeps out ~/.curlrc, which could trace headers or follow redirects.
    words_split(arena,
                arena_printf(arena,
                             "curl -q --config - --silent --show-error --include --globoff "
                             "--suppress-connect-headers --proto =%s --connect-timeout 30 "
                             "--max-time %.0f --user-agent heddle/" HEDDLE_VERSION " -H Expect: "
                             "-H 'Accept: application/vnd.github+json' "
                             "-H 'X-GitHub-Api-Version: 2022-11-28'",
                             url->is_secure ? "https" : "http", seconds < 1 ? 1 : seconds),
                &words);
    if (url->is_loopback) {
        words_split(arena, "--noproxy *", &words); // A proxy could read a plain request.
    }
    if (body_file >= 0) {
        words_split(arena, "-H 'Content-Type: application/json' --data-binary", &words);
        vec_push(arena, &words, arena_printf(arena, "@/proc/self/fd/%d", body_file));
    }
    vec_push(arena, &words, url_text(arena, url));
    return words;
}

// Skips the heads of interim replies, such as "100 Continue".
Reply reply_read(Arena *arena, const char *text) {
    Reply reply = {0};
    char *rest = arena_strdup(arena, text);
    while (rest && reply.status < 200 && starts_with(rest, "HTTP/")) {
        const char *status_line = strsep(&rest, "\n");
        reply.status = (unsigned)strtoul(status_line + strcspn(status_line, " "), NULL, 10);
        reply.headers = (StringVec){0};
        for (char *line; (line = strsep(&rest, "\n")) && line[0] && line[0] != '\r';) {
            vec_push(arena, &reply.headers, strsep(&line, "\r"));
        }
    }
    reply.body = !reply.status ? "the reply is not HTTP" : rest ? rest : "";
    return reply;
}

static void describe_failure(Arena *arena, const ProcessResult *result, Reply *reply) {
    const char *said = text_string(&result->errors);
    bool has_exited = result->end == PROCESS_EXITED;
    reply->may_pass = has_exited && is_passing_failure(result->code);
    reply->body = has_exited && said[0]
                      ? arena_strndup(arena, said, strcspn(said, "\n"))
                      : arena_printf(arena, "curl %s",
                                     process_describe_end(arena, result->end, result->code));
}

bool http_exchange(Arena *arena, const HttpRequest *request, Reply *reply, Error *error) {
    const char *body = request->body;
    *reply = (Reply){0};
    const char *config =
        arena_printf(arena, "header = \"Authorization: Bearer %s\"\n", request->token->secret);
    int files[] = {nameless_file(config, MFD_CLOEXEC, error),
                   body ? nameless_file(body, 0, error) : -1};
    ProcessSpec spec = {
        .arguments = curl_arguments(arena, request->url, files[1], request->seconds),
        .environment = token_free_environment(arena),
        .input = arena_printf(arena, "/proc/self/fd/%d", files[0]),
        .timeout = request->seconds + GRACE_SECONDS,
        .output_limit = LONGEST_REPLY,
    };
    ProcessResult result;
    bool has_run = files[0] >= 0 && (!body || files[1] >= 0) &&
                   process_run(arena, &spec, &result, error) &&
                   (result.end != PROCESS_INTERRUPTED || fail(error, "interrupted"));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] >= 0) {
            close(files[i]);
        }
    }
    if (has_run && process_succeeded(&result)) {
        *reply = reply_read(arena, text_string(&result.output));
    } else if (has_run) {
        describe_failure(arena, &result, reply);
    }
    return has_run;
}

const char *reply_header(const Reply *reply, const char *name) {
    size_t length = strlen(name);
    vec_each(line, &reply->headers) {
        if (strncasecmp(*line, name, length) == 0 && (*line)[length] == ':') {
            return *line + length + 1 + strspn(*line + length + 1, " \t");
        }
    }
    return NULL;
}

static json_object *parse_body(const Reply *reply) {
    Error ignored;
    return json_parse("the reply", reply->body, strlen(reply->body), &ignored);
}

const char *reply_string(Arena *arena, const Reply *reply, const char *keys) {
    json_object *body = parse_body(reply);
    const char *text = arena_strdup(arena, json_find_string(body, keys));
    json_object_put(body);
    return text;
}

const char *reply_complaint(Arena *arena, const Reply *reply) {
    json_object *body = parse_body(reply);
    json_object *errors = json_find(body, "errors", json_type_array);
    StringVec parts = {0};
    if (json_find_string(body, "message")[0]) {
        vec_push(arena, &parts, json_find_string(body, "message"));
    }
    for (size_t i = 0; i < json_length(errors) && i < MOST_QUOTED_ERRORS; i++) {
        json_object *item = json_object_array_get_idx(errors, i);
        const char *message = json_find_string(item, "message");
        if (item) {
            vec_push(arena, &parts, message[0] ? message : json_object_get_string(item));
        }
    }
    char *text = arena_strdup(arena, strings_join(arena, &parts, "; "));
    json_object_put(body);
    // At the start of a line, a CI runner could take a server's words for a command.
    for (char *at = text; (at = strpbrk(at, "\r\n"));) {
        *at = ' ';
    }
    return text;
}
