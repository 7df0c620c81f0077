// Users' text in any encoding. A byte that is not part of valid UTF-8 is read as Latin-1.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

// The text after its byte order mark, if it has one.
const char *utf8_skip_mark(const char *text);
// Reads the character at `*next`, which is before `end`, and moves past it.
uint32_t utf8_read(const char **next, const char *end);
void utf8_add(Text *text, uint32_t character);
// Valid UTF-8, which is `text` itself if that is valid already.
const char *utf8_valid(Arena *arena, const char *text);
// Valid UTF-8 in which the only control character left is the newline.
const char *utf8_printable(Arena *arena, const char *text);
// Whether showing the character could move the cursor, or reorder the text around it.
bool is_control_character(uint32_t character);
