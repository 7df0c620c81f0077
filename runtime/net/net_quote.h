// A payload as a short, printable quotation.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    NET_QUOTED_COLUMNS = 32,
    NET_QUOTATION_SIZE = NET_QUOTED_COLUMNS + 48,
};

// A backquote is escaped too, since reports use it for the user's names.
static inline void net_quote(const void *payload, size_t size, char text[NET_QUOTATION_SIZE]) {
    static const char escaped[] = "\n\r\t\"\\";
    const unsigned char *bytes = payload;
    size_t shown = 0;
    int length = 1;
    text[0] = '"';
    for (; shown < size && length <= NET_QUOTED_COLUMNS; shown++) {
        int byte = bytes[shown];
        const char *escape = byte ? strchr(escaped, byte) : NULL;
        bool is_plain = byte >= ' ' && byte <= '~' && byte != '`';
        length += snprintf(text + length, sizeof "\\x00",
                           escape     ? "\\%c"
                           : is_plain ? "%c"
                                      : "\\x%02x",
                           escape ? "nrt\"\\"[escape - escaped] : byte);
    }
    snprintf(text + length, NET_QUOTATION_SIZE - (size_t)length,
             shown < size ? "...\" (%zu bytes)" : "\"", size);
}
