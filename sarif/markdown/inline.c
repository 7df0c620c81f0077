#include "sarif/markdown/inline.h"

#include <ctype.h>
#include <string.h>

#include "base/utf8.h"

// A run of backquotes that is longer than any in the text.
static const char *fence_for(Arena *arena, const char *text, size_t least) {
    size_t length = least;
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`")) {
        length = strspn(run, "`") >= length ? strspn(run, "`") + 1 : length;
    }
    return memset(arena_alloc(arena, length + 1), '`', length);
}

static char *on_one_line(Arena *arena, const char *text) {
    char *line = arena_strdup(arena, utf8_printable(arena, text));
    for (char *next = line; (next = strchr(next, '\n'));) {
        *next = ' ';
    }
    return line;
}

void markdown_add_code(Text *out, const char *code) {
    code = on_one_line(out->arena, code);
    if (!code[0]) {
        return;
    }
    // Two spans that touch would run together.
    if (ends_with(text_string(out), "`")) {
        text_add_char(out, ' ');
    }
    const char *fence = fence_for(out->arena, code, 1);
    const char *padding = fence[1] ? " " : "";
    text_printf(out, "%s%s%s%s%s", fence, padding, code, padding, fence);
}

// Escapes would not do: GitHub finds mentions, issues and commits after it has removed them.
static bool is_plain(const char *word) {
    size_t digits = strspn(word, "0123456789abcdef");
    if (digits >= 7 || starts_with(word, "www.") || strcasestr(word, "gh-") || word[0] == '-') {
        return false;
    }
    for (; *word; word++) {
        if (!isalnum((unsigned char)*word) && !(*word & 0x80) && !strchr(".,'-", *word)) {
            return false;
        }
    }
    return true;
}

// Returns what follows the word. Stops after it stay outside its code.
static const char *add_word(Text *out, const char *text) {
    size_t whole = text[0] == '`' ? strcspn(text, " ") : strcspn(text, " `");
    size_t length = whole;
    while (length && strchr(".,;:)", text[length - 1])) {
        length--;
    }
    const char *word = arena_strndup(out->arena, text, length);
    (is_plain(word) ? text_add : markdown_add_code)(out, word);
    text_add_bytes(out, text + length, whole - length);
    return text + whole;
}

void markdown_add_prose(Text *out, const char *text) {
    text = on_one_line(out->arena, text);
    for (text += strspn(text, " "); *text;) {
        const char *closing = *text == '`' ? strchr(text + 1, '`') : NULL;
        if (closing) {
            markdown_add_code(out,
                              arena_strndup(out->arena, text + 1, (size_t)(closing - text) - 1));
            text = closing + 1;
        } else if (*text == ' ' || *text == '(') {
            text_add_char(out, *text++);
        } else {
            text = add_word(out, text);
        }
    }
}

void markdown_add_block(Text *out, const char *language, const char *lines) {
    const char *fence = fence_for(out->arena, lines, 3);
    text_printf(out, "%s%s\n%s%s\n\n", fence, language, utf8_printable(out->arena, lines), fence);
}
