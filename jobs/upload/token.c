#include "jobs/upload/token.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "jobs/upload/url.h"

enum {
    LONGEST_TOKEN = 4096
};

// In the order of GitHub's own command-line tool.
static const struct {
    const char *name;
    bool is_for_servers;
} sources[] = {
    {"GH_ENTERPRISE_TOKEN", true},
    {"GITHUB_ENTERPRISE_TOKEN", true},
    {"GH_TOKEN"},
    {"GITHUB_TOKEN"},
};

static const char *read_input(Arena *arena) {
    char *text = arena_alloc(arena, LONGEST_TOKEN + 2);
    return fread(text, 1, LONGEST_TOKEN + 1, stdin) ? text : "";
}

bool token_find(Arena *arena, bool reads_input, bool is_server, Token *token, Error *error) {
    *token = (Token){0};
    if (reads_input && isatty(STDIN_FILENO)) {
        return fail(error, "--token-stdin: a terminal would show the token; pipe it in");
    }
    if (reads_input) {
        *token = (Token){read_input(arena), "standard input"};
    }
    for (size_t i = 0; i < COUNT_OF(sources) && !token->secret; i++) {
        if (environment_value(sources[i].name) && (is_server || !sources[i].is_for_servers)) {
            *token = (Token){environment_value(sources[i].name), sources[i].name};
        }
    }
    if (!token->secret) {
        return true;
    }
    token->secret = trim_spaces(arena_strdup(arena, token->secret));
    // These are the characters of a bearer token (RFC 6750).
    return (is_plain_word(token->secret, "-._~+/=") && strlen(token->secret) <= LONGEST_TOKEN) ||
           fail(error, "%s does not hold a token: that is one word of letters, digits and -._~+/=",
                token->source);
}

const char *token_redact(Arena *arena, const Token *token, const char *text) {
    Text safe = {.arena = arena};
    for (const char *at; token->secret && (at = strstr(text, token->secret));) {
        text_add_bytes(&safe, text, (size_t)(at - text));
        text_add(&safe, "***");
        text = at + strlen(token->secret);
    }
    text_add(&safe, text);
    return text_string(&safe);
}

StringVec token_free_environment(Arena *arena) {
    StringVec settings = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        vec_push(arena, &settings, arena_printf(arena, "%s=", sources[i].name));
    }
    return settings;
}
