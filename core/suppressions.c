#include "core/suppressions.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"

#define MARKER "heddle:"

typedef struct {
    Arena *arena;
    const char *path;
    const char *next, *end, *line_start;
    uint32_t line;
    uint32_t last_code_line;
    SuppressionVec found;
    uint32_t settled; // How many of those know which line they cover.
} Scanner;

static void advance(Scanner *scanner) {
    char passed = *scanner->next++;
    if (passed == '\n' || (passed == '\r' && *scanner->next != '\n')) {
        scanner->line++;
        scanner->line_start = scanner->next;
    }
}

static const char *read_rules(Arena *arena, char *list, uint32_t *rules) {
    for (char *id; (id = strsep(&list, ", \t"));) {
        Rule rule;
        if (rule_find(id, &rule)) {
            *rules |= 1U << rule;
        } else if (id[0]) {
            return arena_printf(arena, "there is no rule `%s`", id);
        }
    }
    return *rules ? NULL : "it names no rule";
}

static bool has_words(const char *text) {
    while (*text && !isalnum((unsigned char)*text) && (unsigned char)*text < 0x80) {
        text++;
    }
    return *text != '\0';
}

// `text` is the rest of the comment's line, after the marker.
static void read_directive(Scanner *scanner, char *text, uint32_t comment_line) {
    text += strspn(text, " \t");
    if (!starts_with(text, "ignore")) {
        return;
    }
    Suppression found = {
        {scanner->path, scanner->line, (uint32_t)(scanner->next - scanner->line_start) + 1},
        scanner->last_code_line == comment_line ? comment_line : 0};
    text += strlen("ignore");
    text += strspn(text, " \t");
    char *closing = strchr(text, ']');
    if (text[0] != '[' || !closing) {
        found.fault = "write it as `heddle: ignore[RULE] reason`";
    } else {
        *closing = '\0';
        found.fault = read_rules(scanner->arena, text + 1, &found.rules);
        if (!found.fault && !has_words(closing + 1)) {
            found.fault = "give a reason after the `]`";
        }
    }
    vec_push(scanner->arena, &scanner->found, found);
}

static void scan_comment(Scanner *scanner) {
    bool is_block = scanner->next[1] == '*';
    uint32_t first_line = scanner->line;
    scanner->next += 2;
    const char *closing =
        is_block ? memmem(scanner->next, (size_t)(scanner->end - scanner->next), "*/", 2)
                 : scanner->next + strcspn(scanner->next, "\r\n");
    closing = closing ? closing : scanner->end;
    // Only at the start of a comment's line, so that prose may mention the form.
    for (bool is_at_start = true; scanner->next < closing; advance(scanner)) {
        if (is_at_start && starts_with(scanner->next, MARKER)) {
            size_t length = strcspn(scanner->next, "\r\n");
            length = scanner->next + length < closing ? length : (size_t)(closing - scanner->next);
            read_directive(scanner,
                           arena_strndup(scanner->arena, scanner->next, length) + strlen(MARKER),
                           first_line);
        }
        is_at_start =
            strchr("\r\n", *scanner->next) || (is_at_start && strchr(" \t/*!", *scanner->next));
    }
    scanner->next += is_block && closing < scanner->end ? 2 : 0;
}

static void scan_code(Scanner *scanner) {
    scanner->last_code_line = scanner->line;
    for (; scanner->settled < scanner->found.count; scanner->settled++) {
        uint32_t *covered = &scanner->found.items[scanner->settled].covered_line;
        *covered = *covered ? *covered : scanner->line;
    }
    char quote = *scanner->next++;
    if (quote != '"' && quote != '\'') {
        return;
    }
    while (scanner->next < scanner->end && *scanner->next != quote && *scanner->next != '\n') {
        scanner->next += *scanner->next == '\\' && scanner->next + 1 < scanner->end;
        advance(scanner);
    }
    scanner->next += scanner->next < scanner->end && *scanner->next == quote;
}

static SuppressionVec scan_file(Arena *arena, const Overlay *overlay, const char *path) {
    Arena *scratch = arena_create();
    FileContents file;
    Error unread;
    Scanner scanner = {arena, path, .line = 1};
    if (overlay_read(overlay, scratch, path, &file, &unread) &&
        memmem(file.data, file.size, MARKER, strlen(MARKER))) {
        scanner.next = utf8_skip_mark(file.data);
        scanner.line_start = scanner.next;
        scanner.end = file.data + file.size;
    }
    while (scanner.next != scanner.end) {
        if (scanner.next[0] == '/' && (scanner.next[1] == '/' || scanner.next[1] == '*')) {
            scan_comment(&scanner);
        } else if (isspace((unsigned char)*scanner.next)) {
            advance(&scanner);
        } else {
            scan_code(&scanner);
        }
    }
    arena_destroy(scratch);
    return scanner.found;
}

SuppressionVec suppressions_in(Arena *arena, Suppressions *suppressions, const char *path) {
    uint32_t index = intern_string(arena, &suppressions->paths, path);
    if (index == suppressions->files.count) {
        vec_push(
            arena, &suppressions->files,
            scan_file(arena, suppressions->overlay, interned_text(&suppressions->paths, index)));
    }
    return suppressions->files.items[index];
}

Suppression *suppression_find(Arena *arena, Suppressions *suppressions, Rule rule,
                              const Location *at) {
    if (!at->file) {
        return NULL;
    }
    SuppressionVec comments = suppressions_in(arena, suppressions, at->file);
    vec_each(comment, &comments) {
        bool is_within =
            comment->covered_line == at->line ||
            (comment->covered_line > at->line && comment->covered_line <= at->end_line);
        if (is_within && !comment->fault && comment->rules >> rule & 1) {
            return comment;
        }
    }
    return NULL;
}
