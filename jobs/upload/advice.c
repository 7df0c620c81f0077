#include "jobs/upload/advice.h"

#include <string.h>

#define NEEDS_PERMISSION                                                                       \
    "A workflow needs `permissions: security-events: write`; a classic token needs the scope " \
    "security_events, and a fine-grained one write access to \"Code scanning alerts\"."
#define NEEDS_SCANNING                                                                           \
    "Turn on GitHub Code Security (Advanced Security) in the repository's settings; it is free " \
    "only for public repositories."
#define NEEDS_PUSH "GitHub must have the commit and the ref: push them, or give --commit and --ref."
#define NEEDS_TRIMMING "Send less: `heddle report` can filter the results."

// The first row that fits is taken.
static const struct {
    unsigned status;
    const char *words; // NULL for any.
    const char *advice;
} rows[] = {
    {0, "certificate", "If the server has a private authority, name its file in CURL_CA_BUNDLE."},
    {0, NULL, "Check the host, and any proxy in https_proxy."},
    {200, "unsuccessful execution",
     "The run skipped part of its job. Mend or exclude what it skipped; or add --partial, and "
     "GitHub closes any alerts in that part."},
    {200, "same category", "Merge the runs with `heddle report`."},
    {200, "too many", NEEDS_TRIMMING},
    {200, "limit", NEEDS_TRIMMING},
    {200, NULL, "The file was received, but its results were not stored."},
    {400, NULL,
     "GitHub could not read the SARIF; write it again with `heddle report --sarif FILE`."},
    {401, NULL, "The token is wrong, has expired, or is for another host."},
    {403, "archived", "An archived repository takes no results."},
    {403, "Advanced Security", NEEDS_SCANNING},
    {403, "Code Security", NEEDS_SCANNING},
    {403, "not enabled", NEEDS_SCANNING},
    {403, "SAML", "Authorise the token for the organisation's single sign-on."},
    {403, "IP allow list", "The organisation takes no requests from this address."},
    {403, "by integration",
     NEEDS_PERMISSION " A pull request from a fork never has that permission."},
    {403, NULL, NEEDS_PERMISSION},
    {404, "commit", NEEDS_PUSH},
    {404, "ref ", NEEDS_PUSH},
    {404, NULL,
     "Check --repo and --host. GitHub also answers so when the token may not see a private "
     "repository. " NEEDS_PERMISSION},
    {413, NULL, NEEDS_TRIMMING},
    {422, NULL, NEEDS_PUSH},
};

const char *advice_for(unsigned status, const char *complaint) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].status == status && (!rows[i].words || strcasestr(complaint, rows[i].words))) {
            return rows[i].advice;
        }
    }
    return "GitHub's API does not answer so; check --host or --api-url.";
}
