// Text as words. Quotation is that of a POSIX shell, and nothing is ever expanded.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

// Appends the words of `line`. Fails if a quotation is left open.
bool words_split(Arena *arena, const char *line, StringVec *words);
// The word as a user would have to type it.
const char *word_quote(Arena *arena, const char *word);
// Whether the word is among those of `list`, which has spaces between them and no quotation.
bool word_is_listed(const char *word, const char *list);
