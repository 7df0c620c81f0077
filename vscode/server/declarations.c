#include "vscode/server/declarations.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

bool line_is_continued(const char *text, const char *line) {
    const char *end = line - (line > text);
    end -= end > text && end[-1] == '\r';
    return end > text && end[-1] == '\\';
}

static const char *skip_blanks(const char *next) {
    while (isspace((unsigned char)*next) || starts_with(next, "/*") || starts_with(next, "//")) {
        const char *closing = starts_with(next, "/*") ? strstr(next + 2, "*/") : NULL;
        next = *next != '/' ? next + 1 : closing ? closing + 2 : strchrnul(next, '\n');
    }
    return next;
}

// Past one character, or all of a literal or a directive.
static const char *skip_piece(const char *next) {
    char first = *next++;
    if (first != '"' && first != '\'' && first != '#') {
        return next;
    }
    while (*next && *next != '\n' && (first == '#' || *next != first)) {
        const char *closing =
            first == '#' && starts_with(next, "/*") ? strstr(next + 2, "*/") : NULL;
        next = closing ? closing + 2
                       : next + (starts_with(next, "\\\r\n") ? 3
                                 : *next == '\\' && next[1]  ? 2
                                                             : 1);
    }
    return next + (*next == first);
}

const char *declarator_end(const char *name) {
    int depth = 0; // It begins below 0 in `void (*name)(int)`.
    const char *end = name;
    for (const char *next = name; *next && *next != '#'; next = skip_blanks(end)) {
        if (depth == 0 && strchr(",;=", *next)) {
            return end;
        }
        depth += *next == '(' || *next == '[';
        depth -= depth && (*next == ')' || *next == ']');
        end = skip_piece(next);
    }
    return NULL;
}

const char *definition_start(const char *text, const char *name) {
    const char *start = skip_blanks(text);
    for (const char *next = start; *next && next < name;) {
        const char *end = skip_piece(next);
        const char *following = skip_blanks(end);
        // A macro that defines something may end its line with no semicolon.
        bool is_macro = *next == ')' && memchr(end, '\n', (size_t)(following - end));
        start = strchr(";{}#", *next) || is_macro ? following : start;
        next = following;
    }
    return start;
}

static bool is_directive(const char *next, const char *word) {
    return *next == '#' && starts_with(next + 1 + strspn(next + 1, " \t"), word);
}

const char *include_place(const char *text, const char *limit) {
    const char *next = skip_blanks(text);
    const char *place = next;
    while (place > text && place[-1] != '\n') {
        place--;
    }
    const char *second = *next ? skip_blanks(skip_piece(next)) : next;
    // What is still open at the limit may be a guard; what is closed by then is not.
    bool may_be_guard = is_directive(next, "ifndef") && is_directive(second, "define");
    const char *in_guard = NULL;
    int depth = 0;
    for (const char *end = NULL; *next && next < limit; next = skip_blanks(end)) {
        end = skip_piece(next);
        depth += is_directive(next, "if") - is_directive(next, "endif");
        may_be_guard &= depth > 0;
        if (depth == 1 && (next == second || is_directive(next, "include"))) {
            in_guard = end + 1;
        } else if (depth == 0 &&
                   (is_directive(next, "include") || is_directive(next, "pragma once"))) {
            place = end + 1;
        }
    }
    return may_be_guard && in_guard ? in_guard : place;
}
