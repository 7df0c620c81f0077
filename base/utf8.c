#include "base/utf8.h"

#include <string.h>

const char *utf8_skip_mark(const char *text) {
    static const char mark[] = "\xEF\xBB\xBF";
    return starts_with(text, mark) ? text + strlen(mark) : text;
}

uint32_t utf8_read(const char **next, const char *end) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*next)++;
    int following = bytes[0] >= 0xF8   ? 0
                    : bytes[0] >= 0xF0 ? 3
                    : bytes[0] >= 0xE0 ? 2
                                       : bytes[0] >= 0xC0;
    if (following == 0 || end - *next < following) {
        return bytes[0];
    }
    uint32_t character = bytes[0] & (0x3FU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return bytes[0];
        }
        character = character << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    if (character < least[following] || character > 0x10FFFF || is_surrogate) {
        return bytes[0];
    }
    *next += following;
    return character;
}

void utf8_add(Text *text, uint32_t character) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    text_add_char(text, (char)(leads[following] | character >> 6 * following));
    while (following-- > 0) {
        text_add_char(text, (char)(0x80 | (character >> 6 * following & 0x3F)));
    }
}

const char *utf8_valid(Arena *arena, const char *text) {
    Text valid = {.arena = arena};
    const char *end = text + strlen(text);
    const char *copied = text;
    for (const char *next = text; next < end;) {
        const char *start = next;
        uint32_t character = utf8_read(&next, end);
        if (character >= 0x80 && next == start + 1) {
            text_add_bytes(&valid, copied, (size_t)(start - copied));
            utf8_add(&valid, character);
            copied = next;
        }
    }
    if (copied == text) {
        return text;
    }
    text_add(&valid, copied);
    return text_string(&valid);
}

bool is_control_character(uint32_t character) {
    return character < ' ' || (character >= 0x7F && character < 0xA0) ||
           (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

const char *utf8_printable(Arena *arena, const char *text) {
    Text printable = {.arena = arena};
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t character = utf8_read(&text, end);
        utf8_add(&printable,
                 character != '\n' && is_control_character(character) ? ' ' : character);
    }
    return text_string(&printable);
}
