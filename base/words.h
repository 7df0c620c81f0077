// Command lines as words, quoted as a POSIX shell quotes them. Nothing is ever expanded.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

// Appends the words of `line`. Fails if a quotation is left open.
bool words_split(Arena *arena, const char *line, StringVec *words);
// The word as a user would have to type it.
const char *word_quote(Arena *arena, const char *word);
