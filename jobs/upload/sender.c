#include "jobs/upload/sender.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_REDIRECTS = 5,
    LONGEST_BACKOFF = 30,
    SECONDARY_LIMIT_SECONDS = 60, // GitHub asks for this much when it names no time.
};

bool sender_pause(const Sender *sender, double seconds) {
    if (clock_seconds() + seconds > sender->deadline) {
        return false;
    }
    struct timespec rest = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&rest, &rest) != 0) {
    }
    return true;
}

const char *sender_describe(const Sender *sender, const Reply *reply) {
    Arena *arena = sender->report->arena;
    const char *said = token_redact(arena, &sender->token,
                                    reply->status ? reply_complaint(arena, reply) : reply->body);
    return reply->status
               ? arena_printf(arena, "HTTP %u%s%.1500s", reply->status, said[0] ? ": " : "", said)
               : said;
}

// In seconds since the epoch; 0 if the text is NULL or no date.
static double read_date(const char *text) {
    struct tm date = {0};
    return text && strptime(text, "%a, %d %b %Y %H:%M:%S GMT", &date) ? (double)timegm(&date) : 0;
}

static double read_seconds(const char *text) {
    return text && isdigit((unsigned char)text[0]) ? (double)strtoull(text, NULL, 10) : -1;
}

static bool is_quota_spent(const Reply *reply) {
    return same_string(reply_header(reply, "x-ratelimit-remaining"), "0");
}

static bool is_rate_limited(Arena *arena, const Reply *reply) {
    return reply->status == 429 ||
           (reply->status == 403 && (reply_header(reply, "retry-after") || is_quota_spent(reply) ||
                                     strcasestr(reply_complaint(arena, reply), "rate limit")));
}

static bool may_pass(Arena *arena, const Reply *reply) {
    return reply->may_pass || reply->status == 408 || reply->status == 500 ||
           (reply->status >= 502 && reply->status <= 504) || is_rate_limited(arena, reply);
}

static double seconds_to_wait(Arena *arena, const Reply *reply, unsigned retry) {
    // The server's times are measured against its own clock.
    double now = read_date(reply_header(reply, "date"));
    now = now ? now : (double)time(NULL);
    const char *after = reply_header(reply, "retry-after");
    double reset = read_seconds(reply_header(reply, "x-ratelimit-reset"));
    if (read_seconds(after) >= 0) {
        return read_seconds(after);
    }
    if (read_date(after)) {
        return fmax(read_date(after) - now, 0);
    }
    if (is_quota_spent(reply) && reset >= 0) {
        return fmax(reset - now, 0) + 1;
    }
    return is_rate_limited(arena, reply) ? ldexp(SECONDARY_LIMIT_SECONDS, (int)retry)
                                         : fmin(ldexp(1, (int)retry), LONGEST_BACKOFF);
}

static bool wait_to_retry(Sender *sender, const Url *url, const Reply *reply, unsigned retry,
                          Error *error) {
    Arena *arena = sender->report->arena;
    const char *cause = arena_printf(arena, "%s: %s", url->host, sender_describe(sender, reply));
    double seconds = seconds_to_wait(arena, reply, retry);
    if (retry >= sender->retries) {
        return fail(error, "%s (after %s); try again later", cause,
                    counted(arena, retry + 1, "attempt"));
    }
    progress_update(sender->progress, "trying again in %.0f s", seconds);
    if (!sender_pause(sender, seconds)) {
        return fail(error, "%s; the next try is due in %.0f s, which is past --timeout", cause,
                    seconds);
    }
    report_notice(sender->report, NOTICE_NOTE, NULL, "%s; tried again after %.0f s", cause,
                  seconds);
    return true;
}

// GitHub redirects within its API when a repository has been renamed.
static bool follow_redirect(Sender *sender, const Reply *reply, Url *url, Error *error) {
    Arena *arena = sender->report->arena;
    const char *location = reply_header(reply, "location");
    if (location[0] == '/') {
        location =
            arena_printf(arena, "%s%s", location[1] == '/' ? "https:" : url->origin, location);
    }
    Url next;
    // A token that is echoed into the address would land in curl's arguments.
    if (!url_parse(arena, token_redact(arena, &sender->token, location), &next, error)) {
        return fail(error, "%s redirects the request, but %s", url->host, error->message);
    }
    if (!same_string(next.origin, url->origin)) {
        return fail(error,
                    "%s redirects the request to %s, and heddle does not take the token there; if "
                    "that is your GitHub, name it with --host or --api-url",
                    url->origin, next.origin);
    }
    *url = next;
    return true;
}

static bool is_redirect(const Reply *reply) {
    unsigned status = reply->status;
    return (status == 301 || status == 302 || status == 307 || status == 308) &&
           reply_header(reply, "location");
}

UploadEnd sender_request(Sender *sender, Url *url, const char *body, Reply *reply, Error *error) {
    Arena *arena = sender->report->arena;
    unsigned retries = 0;
    unsigned redirects = 0;
    while (true) {
        HttpRequest request = {url, &sender->token, body,
                               fmax(sender->deadline - clock_seconds(), 1)};
        if (!http_exchange(arena, &request, reply, error)) {
            return UPLOAD_UNFINISHED;
        }
        if (is_redirect(reply) && redirects++ < MOST_REDIRECTS) {
            if (!follow_redirect(sender, reply, url, error)) {
                return UPLOAD_REFUSED;
            }
        } else if (!may_pass(arena, reply)) {
            return UPLOAD_DONE;
        } else if (!wait_to_retry(sender, url, reply, retries++, error)) {
            return UPLOAD_UNFINISHED;
        }
    }
}
