#include "base/bytes.h"

#include <string.h>

void bytes_put_long_number(Text *bytes, uint64_t number) {
    if (bytes->length + LONGEST_NUMBER >= bytes->capacity) {
        text_add_bytes(bytes, (char[LONGEST_NUMBER]){0}, LONGEST_NUMBER);
        bytes->length -= LONGEST_NUMBER;
    }
    char *next = bytes->data + bytes->length;
    for (; number >= 0x80; number >>= 7) {
        *next++ = (char)(number | 0x80);
    }
    *next++ = (char)number;
    *next = '\0';
    bytes->length = (size_t)(next - bytes->data);
}

void bytes_put_string(Text *bytes, const char *string) {
    text_add_bytes(bytes, string, strlen(string) + 1);
}

ByteReader bytes_reader(const void *data, size_t size) {
    return (ByteReader){data, (const uint8_t *)data + size};
}

void bytes_fail(ByteReader *reader) {
    reader->failed = true;
    reader->next = reader->end;
}

uint64_t bytes_get_long_number(ByteReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    bytes_fail(reader);
    return 0;
}

const void *bytes_get(ByteReader *reader, uint64_t size) {
    if (reader->failed || size > (uint64_t)(reader->end - reader->next)) {
        bytes_fail(reader);
        return NULL;
    }
    const void *start = reader->next;
    reader->next += size;
    return start;
}

const char *bytes_get_string(ByteReader *reader) {
    return bytes_get(reader,
                     strnlen((const char *)reader->next, (size_t)(reader->end - reader->next)) + 1);
}

uint32_t bytes_get_count(ByteReader *reader) {
    uint64_t left = (uint64_t)(reader->end - reader->next);
    return bytes_get_below(reader, left < UINT32_MAX ? left : UINT32_MAX);
}
