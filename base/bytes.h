// Numbers and strings as compact bytes, for files that only heddle reads.
//
// Invariant: a reader never leaves its input. After its first failure every read gives 0 or NULL,
// so a caller need only look at `failed` once, at the end.
#pragma once

#include <stdint.h>

#include "base/text.h"

enum {
    LONGEST_NUMBER = 10 // In bytes: seven bits go into each, the lowest first.
};

typedef struct {
    const uint8_t *next, *end;
    bool failed;
} ByteReader;

void bytes_put_long_number(Text *bytes, uint64_t number);
void bytes_put_string(Text *bytes, const char *string);

static inline void bytes_put_number(Text *bytes, uint64_t number) {
    if (number < 0x80 && bytes->length + 1 < bytes->capacity) {
        bytes->data[bytes->length++] = (char)number;
        bytes->data[bytes->length] = '\0';
    } else {
        bytes_put_long_number(bytes, number);
    }
}

ByteReader bytes_reader(const void *data, size_t size);
void bytes_fail(ByteReader *reader);
uint64_t bytes_get_long_number(ByteReader *reader);
// These two point into the input.
const void *bytes_get(ByteReader *reader, uint64_t size);
const char *bytes_get_string(ByteReader *reader);
// The length of a list whose items follow, each of one byte or more.
uint32_t bytes_get_count(ByteReader *reader);

static inline uint64_t bytes_get_number(ByteReader *reader) {
    return reader->next < reader->end && *reader->next < 0x80 ? *reader->next++
                                                              : bytes_get_long_number(reader);
}

// Fails unless the number is less than `limit`.
static inline uint32_t bytes_get_below(ByteReader *reader, uint64_t limit) {
    uint64_t number = bytes_get_number(reader);
    if (number >= limit) {
        bytes_fail(reader);
        return 0;
    }
    return (uint32_t)number;
}
