// The addresses that a token may be sent to.
//
// Invariant: a Url holds no user name, query or odd character, so curl can't read another host out
// of it than the one that was checked here.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *host;   // In lower case; an IPv6 address has its brackets.
    const char *origin; // SCHEME://HOST[:PORT], without a port that is the default.
    const char *path;   // Empty, or from a slash; it does not end in one.
    bool is_secure, is_loopback;
} Url;

// Takes https, and http for loopback. The error never repeats the text, which may hold a password.
bool url_parse(Arena *arena, const char *text, Url *url, Error *error);
const char *url_text(Arena *arena, const Url *url);
// Whether the text is not empty, and has only ASCII letters, digits and `others`.
bool is_plain_word(const char *text, const char *others);
const char *lower_case(Arena *arena, const char *text, size_t length);
