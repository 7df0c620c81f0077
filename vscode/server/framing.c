#include "vscode/server/framing.h"

#include <string.h>
#include <strings.h>

#define LENGTH_HEADER "Content-Length:"
#define LARGEST_BODY ((size_t)256 << 20)

enum {
    LONGEST_HEADERS = 1024
};

void framing_add(Framing *framing, const char *bytes, size_t count) {
    Text *buffer = &framing->buffer;
    if (framing->taken) {
        buffer->length -= framing->taken;
        memmove(buffer->data, buffer->data + framing->taken, buffer->length);
        framing->taken = 0;
    }
    text_add_bytes(buffer, bytes, count);
}

// The first whole length header, or NULL. JSON can't hold one, as its strings have no line breaks.
static const char *find_header(const char *next, const char *end, size_t *length) {
    const size_t name_length = strlen(LENGTH_HEADER);
    for (const char *start = next; (next = memchr(next, ':', (size_t)(end - next))); next++) {
        if ((size_t)(next + 1 - start) < name_length ||
            strncasecmp(next + 1 - name_length, LENGTH_HEADER, name_length) != 0) {
            continue;
        }
        const char *digits = next + 1 + strspn(next + 1, " \t");
        const char *after = digits + strspn(digits, "0123456789");
        bool has_digits = after > digits;
        after += strspn(after, " \t");
        *length = strtoull(digits, NULL, 10);
        if (has_digits && (*after == '\r' || *after == '\n') && *length <= LARGEST_BODY) {
            return next + 1 - name_length;
        }
    }
    return NULL;
}

// Just past the empty line that ends the headers, or NULL.
static const char *find_body(const char *next, const char *end) {
    while ((next = memchr(next, '\n', (size_t)(end - next)))) {
        next += 1 + (next[1] == '\r');
        if (*next == '\n') {
            return next + 1;
        }
    }
    return NULL;
}

bool framing_next(Framing *framing, FileContents *body) {
    const char *data = text_string(&framing->buffer);
    const char *end = data + framing->buffer.length;
    size_t length = 0;
    const char *header = find_header(data + framing->taken, end, &length);
    if (!header) {
        if (framing->buffer.length - framing->taken > LONGEST_HEADERS) {
            framing->taken = framing->buffer.length - LONGEST_HEADERS;
        }
        return false;
    }
    const char *start = find_body(header, end);
    const char *following = find_header(header + 1, end, &(size_t){0});
    if (following && (!start || start > following)) {
        start = following;
    }
    size_t available = start ? (size_t)((following ? following : end) - start) : 0;
    if (!start || (available < length && !following)) {
        framing->taken = (size_t)(header - data);
        return false;
    }
    *body = (FileContents){start, available < length ? available : length};
    framing->taken = (size_t)(start - data) + body->size;
    return true;
}
