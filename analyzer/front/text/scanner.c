#include "analyzer/front/text/scanner.h"

#include <string.h>

#include "base/text.h"

Scanner scanner_start(const char *text, size_t size) {
    const char *start = starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    return (Scanner){.next = start, .end = text + size, .line = 1, .line_start = start};
}

static bool skip_newline(Scanner *scanner) {
    const char *next = scanner->next;
    if (*next != '\n' && *next != '\r') {
        return false;
    }
    scanner->next += next[0] == '\r' && next[1] == '\n' ? 2 : 1;
    scanner->line_start = scanner->next;
    scanner->line++;
    return true;
}

static bool skip_continuation(Scanner *scanner) {
    if (*scanner->next != '\\') {
        return false;
    }
    const char *after = scanner->next + 1 + strspn(scanner->next + 1, " \t");
    if (*after != '\n' && *after != '\r') {
        return false;
    }
    scanner->next = after;
    return skip_newline(scanner);
}

static void skip_block_comment(Scanner *scanner) {
    scanner->next += 2;
    while (scanner->next < scanner->end) {
        if (scanner->next[0] == '*' && scanner->next[1] == '/') {
            scanner->next += 2;
            return;
        }
        if (!skip_newline(scanner)) {
            scanner->next++;
        }
    }
}

static void skip_line_comment(Scanner *scanner) {
    while (scanner->next < scanner->end && *scanner->next != '\n' && *scanner->next != '\r') {
        if (!skip_continuation(scanner)) {
            scanner->next++;
        }
    }
}

static void skip_space(Scanner *scanner) {
    while (scanner->next < scanner->end) {
        const char *next = scanner->next;
        if (*next == ' ' || *next == '\t' || *next == '\f' || *next == '\v' || *next == '\0') {
            scanner->next++;
        } else if (skip_newline(scanner)) {
            scanner->starts_line = true;
        } else if (next[0] == '/' && next[1] == '*') {
            skip_block_comment(scanner);
        } else if (next[0] == '/' && next[1] == '/') {
            skip_line_comment(scanner);
        } else if (!skip_continuation(scanner)) {
            return;
        }
    }
}

// A literal may be continued over several lines, which must be counted.
static void pass_last_token(Scanner *scanner) {
    const char *end = scanner->text + scanner->length;
    if (scanner->kind == TOKEN_STRING || scanner->kind == TOKEN_STRAY) {
        while (scanner->next < end) {
            if (*scanner->next != '\n' || !skip_newline(scanner)) {
                scanner->next++;
            }
        }
    }
    scanner->next = end;
}

bool scanner_advance(Scanner *scanner) {
    scanner->starts_line = !scanner->text;
    if (scanner->text) {
        pass_last_token(scanner);
    }
    skip_space(scanner);
    scanner->text = scanner->next;
    if (scanner->next >= scanner->end) {
        scanner->kind = TOKEN_END;
        scanner->length = 0;
        scanner->starts_line = true;
        return false;
    }
    scanner->length = (uint32_t)token_scan(scanner->next, &scanner->kind);
    return true;
}
