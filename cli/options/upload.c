// Where an upload goes, and how long it is tried.
#include "cli/options/family.h"

enum {
    DEFAULT_RETRIES = 4,
    MOST_RETRIES = 20,
    DEFAULT_SECONDS = 300,
    MOST_SECONDS = 24 * 60 * 60,
};

enum {
    KEY_REPOSITORY = KEYS_OF_UPLOAD,
    KEY_COMMIT,
    KEY_REF,
    KEY_HOST,
    KEY_API_URL,
    KEY_CATEGORY,
    KEY_PARTIAL,
    KEY_TOKEN,
    KEY_TOKEN_STDIN,
    KEY_DRY_RUN,
    KEY_NO_WAIT,
    KEY_RETRIES,
    KEY_UPLOAD_TIMEOUT,
};

static const OptionRow rows[] = {
    {TAKES_UPLOAD, {NULL, 0, NULL, 0, "Where to (default: from GitHub Actions, or else git):"}},
    {TAKES_UPLOAD, {"repo", KEY_REPOSITORY, "OWNER/NAME", 0, "The repository"}},
    {TAKES_UPLOAD, {"commit", KEY_COMMIT, "COMMIT", 0, "The commit that was analysed"}},
    {TAKES_UPLOAD, {"ref", KEY_REF, "REF", 0, "A branch, a tag, or refs/pull/NUMBER/head"}},
    {TAKES_UPLOAD,
     {"host", KEY_HOST, "HOST", 0, "An Enterprise Server or NAME.ghe.com (default: github.com)"}},
    {TAKES_UPLOAD,
     {"api-url", KEY_API_URL, "URL", 0, "The root of the REST API, if it is unusual"}},
    {TAKES_UPLOAD,
     {"category", KEY_CATEGORY, "NAME", 0, "Keep this analysis apart from others of the commit"}},

    {TAKES_UPLOAD, {NULL, 0, NULL, 0, "Sending:"}},
    {TAKES_UPLOAD,
     {"token-stdin", KEY_TOKEN_STDIN, NULL, 0,
      "Read the token from standard input (default: $GH_TOKEN, or $GITHUB_TOKEN)"}},
    {TAKES_UPLOAD, {"token", KEY_TOKEN, "TOKEN", OPTION_HIDDEN}}, // Only to refuse it unechoed.
    {TAKES_UPLOAD,
     {"partial", KEY_PARTIAL, NULL, 0,
      "Have GitHub take a run that skipped files or findings; it closes their alerts"}},
    {TAKES_UPLOAD,
     {"dry-run", KEY_DRY_RUN, NULL, 0, "Check all, say what would be sent, and stop"}},
    {TAKES_UPLOAD, {"no-wait", KEY_NO_WAIT, NULL, 0, "Do not wait for GitHub to process the file"}},
    {TAKES_UPLOAD,
     {"retries", KEY_RETRIES, "N", 0, "Repeat a request that may yet work N times (default: 4)"}},
    {TAKES_UPLOAD,
     {"timeout", KEY_UPLOAD_TIMEOUT, "SECONDS", 0, "Give up after this long (default: 300)"}},
};

static bool take(struct argp_state *state, int key, const char *value) {
    UploadRequest *request = &((Options *)state->input)->upload;
    const PlainOption plain[] = {
        {KEY_REPOSITORY, &request->repository},
        {KEY_COMMIT, &request->commit},
        {KEY_REF, &request->ref},
        {KEY_HOST, &request->host},
        {KEY_API_URL, &request->api_url},
        {KEY_CATEGORY, &request->category},
        {KEY_PARTIAL, .flag = &request->is_partial},
        {KEY_TOKEN_STDIN, .flag = &request->reads_token},
        {KEY_DRY_RUN, .flag = &request->is_dry_run},
        {KEY_NO_WAIT, .flag = &request->skips_wait},
    };
    switch (key) {
    case ARGP_KEY_INIT:
        *request = (UploadRequest){.retries = DEFAULT_RETRIES, .timeout = DEFAULT_SECONDS};
        break;
    case KEY_TOKEN:
        argp_error(state, "every user of this machine can read a command's arguments; give the "
                          "token in GITHUB_TOKEN, or with --token-stdin");
        break;
    case KEY_RETRIES:
        request->retries = (unsigned)parse_count(state, "--retries", value, 0, MOST_RETRIES);
        break;
    case KEY_UPLOAD_TIMEOUT:
        request->timeout = parse_seconds(state, "--timeout", value);
        request->timeout = request->timeout < MOST_SECONDS ? request->timeout : MOST_SECONDS;
        break;
    default:
        return take_plain_option(plain, COUNT_OF(plain), key, value);
    }
    return true;
}

const OptionFamily upload_options = {rows, COUNT_OF(rows), take};
