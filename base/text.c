#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void make_room(Text *text, size_t extra) {
    size_t needed = text->length + extra + 1;
    if (needed > text->capacity) {
        size_t capacity = needed + (needed < 64 ? 64 : needed / 2);
        text->data = arena_grow(text->arena, text->data, text->capacity, capacity);
        text->capacity = capacity;
    }
}

void text_add_bytes(Text *text, const void *data, size_t length) {
    make_room(text, length);
    if (length) {
        memcpy(text->data + text->length, data, length);
    }
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_char(Text *text, char character) {
    text_add_bytes(text, &character, 1);
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    make_room(text, length);
    va_start(arguments, format);
    vsnprintf(text->data + text->length, length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool same_string(const char *left, const char *right) {
    return left == right || (left && right && strcmp(left, right) == 0);
}

char *trim_spaces(char *string) {
    while (isspace((unsigned char)*string)) {
        string++;
    }
    for (char *end = string + strlen(string); end > string && isspace((unsigned char)end[-1]);) {
        *--end = '\0';
    }
    return string;
}

const char *next_line(const char *text) {
    const char *end = strchr(text, '\n');
    return end ? end + 1 : NULL;
}

bool strings_contain(const StringVec *strings, const char *string) {
    vec_each(item, strings) {
        if (same_string(*item, string)) {
            return true;
        }
    }
    return false;
}

const char *strings_join(Arena *arena, const StringVec *strings, const char *separator) {
    Text text = {.arena = arena};
    for (uint32_t i = 0; i < strings->count; i++) {
        text_printf(&text, "%s%s", i ? separator : "", strings->items[i]);
    }
    return text_string(&text);
}

const char *counted(Arena *arena, size_t count, const char *noun) {
    const char *ending = ends_with(noun, "s") ? "es" : "s";
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : ending);
}
