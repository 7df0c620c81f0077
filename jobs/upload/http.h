// One exchange with GitHub's API, through the `curl` program. Redirects are not followed here.
//
// Invariant: the token reaches curl only on its standard input, from a file that has no name.
#pragma once

#include "base/json.h"
#include "jobs/upload/token.h"
#include "jobs/upload/url.h"

typedef struct {
    const Url *url;
    const Token *token;
    const char *body; // To post; NULL to get.
    double seconds;
} HttpRequest;

typedef struct {
    unsigned status; // 0 if no reply came; then `body` says why.
    bool may_pass;   // For no reply: whether the cause could go away by itself.
    StringVec headers;
    const char *body;
} Reply;

// Fails only if curl can't be run, or heddle is interrupted.
bool http_exchange(Arena *arena, const HttpRequest *request, Reply *reply, Error *error);
// From what curl prints.
Reply reply_read(Arena *arena, const char *text);
// NULL if there is none.
const char *reply_header(const Reply *reply, const char *name);
// The string at those keys of the body, or "".
const char *reply_string(Arena *arena, const Reply *reply, const char *keys);
// The body's `message` and `errors` in one line, or "".
const char *reply_complaint(Arena *arena, const Reply *reply);
