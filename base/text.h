// Building and inspecting strings.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/vec.h"

// A growing string: `Text text = {.arena = arena}`. It may hold NULs, and always ends with one.
typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

void text_add_bytes(Text *text, const void *data, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char character);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Valid until the text next grows.
const char *text_string(const Text *text);

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
// Like strcmp(...) == 0, but either may be NULL.
bool same_string(const char *left, const char *right);
// Cuts the white space off both ends, in place, and returns the new start.
char *trim_spaces(char *string);
// Just past the next newline, or NULL if there is none.
const char *next_line(const char *text);
bool strings_contain(const StringVec *strings, const char *string);
const char *strings_join(Arena *arena, const StringVec *strings, const char *separator);
// "1 race", "2 races".
const char *counted(Arena *arena, size_t count, const char *noun);
