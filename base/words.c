#include "base/words.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

// Returns the end of the word, or NULL inside an open quotation.
static const char *read_word(const char *next, Text *word) {
    char quote = 0;
    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
        if (*next == quote) {
            quote = 0;
        } else if (!quote && (*next == '\'' || *next == '"')) {
            quote = *next;
        } else if (*next == '\\' && next[1] &&
                   (!quote || (quote == '"' && strchr("\"\\$`", next[1])))) {
            text_add_char(word, *++next);
        } else {
            text_add_char(word, *next);
        }
    }
    return quote ? NULL : next;
}

bool words_split(Arena *arena, const char *line, StringVec *words) {
    while (line && *line) {
        if (isspace((unsigned char)*line)) {
            line++;
            continue;
        }
        Text word = {.arena = arena};
        line = read_word(line, &word);
        vec_push(arena, words, text_string(&word));
    }
    return line != NULL;
}

const char *word_quote(Arena *arena, const char *word) {
    bool plain = word[0] != '\0';
    Text quoted = {.arena = arena};
    text_add_char(&quoted, '\'');
    for (const char *next = word; *next; next++) {
        plain = plain && (isalnum((unsigned char)*next) || strchr("-_./=:,+@%", *next));
        if (*next == '\'') {
            text_add(&quoted, "'\\'");
        }
        text_add_char(&quoted, *next);
    }
    text_add_char(&quoted, '\'');
    return plain ? word : text_string(&quoted);
}

bool word_is_listed(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length])) {
            return true;
        }
    }
    return false;
}
