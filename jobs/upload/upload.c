#include "jobs/upload/upload.h"

#include <math.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "jobs/upload/advice.h"
#include "jobs/upload/destination.h"
#include "jobs/upload/payload.h"
#include "jobs/upload/revision.h"
#include "jobs/upload/sender.h"

#define FIRST_POLL_SECONDS 0.25

enum {
    LONGEST_POLL_SECONDS = 5,
    POLLS_BEFORE_KNOWN = 4, // Right after an upload, GitHub may not know its id yet.
};

static const char *request_body(Arena *arena, const Revision *revision, const Payload *payload) {
    json_object *body = json_object_new_object();
    json_set_string(body, "commit_sha", revision->commit);
    json_set_string(body, "ref", revision->ref);
    json_set_string(body, "sarif", payload->encoded);
    return json_finish(arena, body, false);
}

static UploadEnd send_results(Sender *sender, Url *url, const char *body, UploadReceipt *receipt,
                              Error *error) {
    Arena *arena = sender->report->arena;
    progress_update(sender->progress, "sending to %s", url->host);
    Reply reply;
    UploadEnd end = sender_request(sender, url, body, &reply, error);
    if (end != UPLOAD_DONE) {
        return end;
    }
    const char *id = token_redact(arena, &sender->token, reply_string(arena, &reply, "id"));
    if (reply.status == 202 && is_plain_word(id, "-_")) {
        receipt->id = id;
        return UPLOAD_DONE;
    }
    const char *said = sender_describe(sender, &reply);
    bool claims_success = reply.status / 100 == 2;
    error_set(error, "%s did not take the upload for %s: %s%s\n  %s", url->host,
              receipt->repository, said, claims_success ? ", with no id" : "",
              advice_for(claims_success ? 202 : reply.status, said));
    return UPLOAD_REFUSED;
}

// The receipt names a URL too, but the token goes only where the user sent it.
static UploadEnd await_processing(Sender *sender, Url url, const char *id, Error *error) {
    Arena *arena = sender->report->arena;
    url.path = arena_printf(arena, "%s/%s", url.path, id);
    for (int polls = 0;; polls++) {
        progress_update(sender->progress, "waiting for %s to process the results", url.host);
        Reply reply;
        if (sender_request(sender, &url, NULL, &reply, error) != UPLOAD_DONE) {
            return UPLOAD_UNFINISHED;
        }
        const char *state =
            reply.status == 200 ? reply_string(arena, &reply, "processing_status") : "";
        const char *said = sender_describe(sender, &reply);
        if (same_string(state, "complete")) {
            return UPLOAD_DONE;
        }
        if (same_string(state, "failed")) {
            error_set(error, "%s could not process upload %s: %.1500s\n  %s", url.host, id,
                      token_redact(arena, &sender->token, reply_complaint(arena, &reply)),
                      advice_for(reply.status, said));
            return UPLOAD_REFUSED;
        }
        if (!same_string(state, "pending") &&
            !(reply.status == 404 && polls < POLLS_BEFORE_KNOWN)) {
            error_set(error, "asking for its state gave %s", said);
            return UPLOAD_UNFINISHED;
        }
        if (!sender_pause(sender, fmin(ldexp(FIRST_POLL_SECONDS, polls), LONGEST_POLL_SECONDS))) {
            error_set(error, "it was still pending at --timeout");
            return UPLOAD_UNFINISHED;
        }
    }
}

static bool check_means(const UploadRequest *request, const Sender *sender, Error *error) {
    const char *lack = NULL;
    if (!sender->token.secret) {
        lack = "there is no token; set GITHUB_TOKEN, or pipe one in with --token-stdin. A workflow "
               "passes its own with `env: {GITHUB_TOKEN: \"${{ github.token }}\"}`";
    } else if (!path_find_program(sender->report->arena, "curl")) {
        lack = "`curl` is not in PATH; install it, as with `apt-get install curl`";
    }
    if (lack && request->is_dry_run) {
        report_notice(sender->report, NOTICE_WARNING, NULL, "%s", lack);
    }
    return !lack || request->is_dry_run || fail(error, "%s", lack);
}

UploadEnd job_upload(const UploadRequest *request, Progress *progress, Report *report,
                     UploadReceipt *receipt, Error *error) {
    Arena *arena = report->arena;
    Sender sender = {report, progress, .retries = request->retries};
    Payload payload;
    Destination destination;
    Revision revision;
    if (!payload_prepare(request, report, &payload, error) ||
        !destination_find(arena, request, &destination, error) ||
        !revision_find(request, destination.remote, report, &revision, error) ||
        !token_find(arena, request->reads_token, destination.is_server, &sender.token, error) ||
        !check_means(request, &sender, error)) {
        return UPLOAD_REFUSED;
    }
    Url url = destination.api;
    url.path =
        arena_printf(arena, "%s/repos/%s/code-scanning/sarifs", url.path, destination.repository);
    *receipt = (UploadReceipt){url_text(arena, &url),  destination.repository, revision.commit,
                               revision.ref,           sender.token.source,    payload.results,
                               payload.compressed_size};
    if (request->is_dry_run) {
        return UPLOAD_DONE;
    }
    sender.deadline = clock_seconds() + request->timeout;
    UploadEnd end =
        send_results(&sender, &url, request_body(arena, &revision, &payload), receipt, error);
    if (end != UPLOAD_DONE || request->skips_wait) {
        return end;
    }
    end = await_processing(&sender, url, receipt->id, error);
    if (end == UPLOAD_UNFINISHED) {
        error_set(error, "upload %s was accepted and may yet be processed, but %s", receipt->id,
                  error->message);
    }
    return end;
}
