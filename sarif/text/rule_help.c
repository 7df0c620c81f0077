#include "sarif/text/rule_help.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "core/installation.h"

enum {
    WIDTH = 80
};

static void add_paragraph(Text *out, const char *text) {
    for (size_t column = 0; *text;) {
        size_t length = strcspn(text, " ");
        if (column) {
            bool fits = column + 1 + length <= WIDTH;
            text_add_char(out, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        text_add_bytes(out, text, length);
        column += length;
        text += length + (text[length] == ' ');
    }
    text_add(out, "\n\n");
}

static StringVec example_lines(Arena *arena, Rule rule, const char *ending) {
    const char *name = arena_printf(arena, "rules/%s%s", rule_info(rule)->id, ending);
    FileContents file;
    Error absent;
    StringVec lines = {0};
    char *rest = file_read(arena, installed_file(arena, name), &file, &absent)
                     ? arena_strdup(arena, file.data)
                     : NULL;
    while (rest && *rest) {
        vec_push(arena, &lines, strsep(&rest, "\n"));
    }
    return lines;
}

static void add_lines(Text *out, const StringVec *lines, uint32_t first, uint32_t end, char mark) {
    for (uint32_t i = first; i < end; i++) {
        if (lines->items[i][0]) {
            text_printf(out, "  %c %s", mark, lines->items[i]);
        }
        text_add_char(out, '\n');
    }
}

static void add_change(Text *out, const StringVec *before, const StringVec *after) {
    uint32_t shortest = before->count < after->count ? before->count : after->count;
    uint32_t head = 0;
    uint32_t tail = 0;
    while (head < shortest && same_string(before->items[head], after->items[head])) {
        head++;
    }
    while (head + tail < shortest && same_string(before->items[before->count - 1 - tail],
                                                 after->items[after->count - 1 - tail])) {
        tail++;
    }
    add_lines(out, before, head, before->count - tail, '-');
    add_lines(out, after, head, after->count - tail, '+');
    text_add_char(out, '\n');
}

const char *rule_help(Arena *arena, Rule rule) {
    const RuleInfo *info = rule_info(rule);
    StringVec example = example_lines(arena, rule, ".c");
    StringVec repaired = example_lines(arena, rule, ".fixed.c");
    Text out = {.arena = arena};
    add_paragraph(&out,
                  arena_printf(arena, "%s (CWE-%s): %s", info->id, info->weakness, info->summary));
    add_paragraph(&out, info->description);
    if (example.count) {
        text_add(&out, "Example:\n\n");
        add_lines(&out, &example, 0, example.count, ' ');
        text_add_char(&out, '\n');
    }
    add_paragraph(&out, arena_printf(arena, "Repair: %s", info->repair));
    add_change(&out, &example, &repaired);
    text_printf(&out, "To silence one line: // heddle: ignore[%s] the reason\n", info->id);
    return text_string(&out);
}

const char *rule_help_list(Arena *arena) {
    Text out = {.arena = arena};
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        text_printf(&out, "%-20s %s\n", rule_info((Rule)rule)->id, rule_info((Rule)rule)->summary);
    }
    return text_string(&out);
}
