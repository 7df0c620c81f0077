// `heddle upload`: sends a SARIF file to GitHub code scanning, and waits for GitHub's verdict.
//
// Invariant: the token goes only to github.com or to a host that the user named, by HTTPS or on
// loopback, and is in no argument list, message or file.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "core/report.h"

// A NULL string is found from the variables of GitHub Actions, or else from git.
typedef struct {
    const char *path;
    const char *repository, *commit, *ref, *host, *api_url;
    const char *category; // NULL leaves the file's own.
    bool is_partial;      // Have GitHub take a run that skipped files as if it were whole.
    bool reads_token;     // From standard input.
    bool is_dry_run, skips_wait;
    unsigned retries; // For each request.
    double timeout;   // For the whole job, in seconds.
} UploadRequest;

typedef enum {
    UPLOAD_DONE,       // Processed; or only planned or accepted, if the request asked no more.
    UPLOAD_REFUSED,    // By heddle or by GitHub. Trying again unchanged won't help.
    UPLOAD_UNFINISHED, // It might work later, or may yet succeed.
} UploadEnd;

// What is known when the job ends.
typedef struct {
    const char *url, *repository, *commit, *ref;
    const char *token_source; // NULL if there is no token.
    size_t results, compressed_size;
    const char *id; // GitHub's name for the upload, once it is accepted.
} UploadReceipt;

// Sets the error unless the upload is done. The receipt lives in the report's arena.
UploadEnd job_upload(const UploadRequest *request, Progress *progress, Report *report,
                     UploadReceipt *receipt, Error *error);
