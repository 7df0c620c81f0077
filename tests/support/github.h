// A stand-in for GitHub's code scanning API, on loopback.
//
// It follows GitHub's REST reference. Without a script it checks the token and the fields, accepts
// with 202, and reports the upload as complete.
#pragma once

#include <pthread.h>

#include "tests/support/support.h"

#define TEST_TOKEN "ghs_0nlyForTheLoopbackServer"
#define TEST_COMMIT "4b6472266afd7b471e86085a6659e8c7f2b119da"
#define UPLOAD_ID "47177e22-5596-11eb-80a1-c1e54ef945c6"
#define SARIFS_PATH "/repos/owner/name/code-scanning/sarifs"

enum {
    MOST_REQUESTS = 32,
    REPLY_AS_USUAL = 1,
    REPLY_HANG_UP = 2,
    REPLY_NEVER = 3,
};

typedef struct {
    int status; // HTTP's, or one of the above. 0 ends a script.
    const char *body;
    const char *headers; // Each ends with CRLF.
} ScriptedReply;

typedef struct {
    const char *head, *body;
} Request;

typedef struct {
    const char *url;
    Request requests[MOST_REQUESTS];
    _Atomic unsigned count;

    Arena *arena; // The server thread's.
    const ScriptedReply *script;
    int listener;
    pthread_t thread;
} GitHub;

// `script` may be NULL. It gives the first replies, in order.
GitHub *github_start(const ScriptedReply *script);
// The same, and names the server in GITHUB_API_URL.
GitHub *github_serve(const ScriptedReply *script);
void github_stop(GitHub *github);
// The SARIF of a request, as the system's own base64 and gzip unpack it.
json_object *github_sarif(const Request *request);

// Clears all that the environment says about GitHub, git and proxies. Puts a `curl` first in PATH
// that notes its arguments and environment in `curl.log`, and runs only for 127.0.0.1.
void isolate_from_github(void);
// Makes the working directory a repository, with all its files in one commit on `main`.
void commit_all(void);
// Returns what git prints, without the last newline.
const char *git_words(const char *const words[]);
#define git(...) git_words((const char *const[]){"git", __VA_ARGS__, NULL})
// Fails if the token is in the output, or in any file of the scratch folder.
void assert_token_unseen(Outcome outcome);
