#include "analyzer/passes/spellings.h"

#include <string.h>

// The parenthesis that closes the one with which the text starts, or NULL.
static const char *closing_parenthesis(const char *text) {
    int depth = 0;
    for (const char *at = text; *text == '(' && *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0) {
            return at;
        }
    }
    return NULL;
}

// "(char *)p" is a cast, and "(*table).name" and "(a * b)[0]" are not.
static bool is_cast(const char *open, const char *close) {
    const char *next = close + 1 + strspn(close + 1, " ");
    return open[1] != '*' && memchr(open, '*', (size_t)(close - open)) && !strchr(".[-+", *next);
}

static const char *without_wrapping(Arena *arena, const char *text) {
    for (;;) {
        text += strspn(text, " ");
        const char *close = closing_parenthesis(text);
        if (close && !close[1]) {
            text = arena_strndup(arena, text + 1, (size_t)(close - text) - 1);
        } else if (close && is_cast(text, close)) {
            text = close + 1;
        } else {
            return text;
        }
    }
}

const char *spelling_of_pointee(Arena *arena, const char *argument, bool keeps_pointer) {
    if (!argument) {
        return NULL;
    }
    argument = without_wrapping(arena, argument);
    if (argument[0] == '&') {
        return without_wrapping(arena, argument + 1);
    }
    return keeps_pointer ? argument : arena_printf(arena, "*%s", argument);
}

const char *spelling_of_static(Arena *arena, const char *variable, const char *function) {
    return arena_printf(arena, "%s in %s", variable, function);
}
