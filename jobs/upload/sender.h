// Requests that are tried again when that may help, within GitHub's rate limits and a deadline.
//
// Invariant: every request goes to the origin that the sender was given, whatever a reply says.
#pragma once

#include "jobs/upload/http.h"
#include "jobs/upload/upload.h"

typedef struct {
    Report *report;
    Progress *progress;
    Token token;
    unsigned retries;
    double deadline; // By clock_seconds.
} Sender;

// UPLOAD_DONE means that a reply came which another try would not change; it may be a refusal.
// `url` follows redirects.
UploadEnd sender_request(Sender *sender, Url *url, const char *body, Reply *reply, Error *error);
// Fails at once if the pause would pass the deadline.
bool sender_pause(const Sender *sender, double seconds);
// "HTTP 403: its message", or why no reply came; without the token.
const char *sender_describe(const Sender *sender, const Reply *reply);
