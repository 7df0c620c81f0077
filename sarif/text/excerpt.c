#include "sarif/text/excerpt.h"

#include <string.h>
#include <wchar.h>

#include "base/path.h"
#include "base/utf8.h"

enum {
    TAB_WIDTH = 4,
    MOST_BYTES_BEFORE = 80,
    MOST_BYTES_AFTER = 120
};

// Adds the character as it is shown, and returns how many cells it takes.
static int show_character(Text *shown, uint32_t character, size_t cells_before) {
    if (character == '\t') {
        int cells = TAB_WIDTH - (int)(cells_before % TAB_WIDTH);
        text_printf(shown, "%*s", cells, "");
        return cells;
    }
    utf8_add(shown, is_control_character(character) ? ' ' : character);
    int cells = wcwidth((wchar_t)character);
    return cells < 0 || is_control_character(character) ? 1 : cells;
}

// With no column, the whole line is marked; with no end, one character.
static void find_marked(const SourceLine *line, const Location *at, uint32_t *first,
                        uint32_t *last) {
    source_line_extent(line, first, last);
    if (at->column && at->column < *last) {
        *first = at->column;
        if (at->end_line <= at->line) {
            *last = at->end_column > *first ? at->end_column : *first + 1;
        }
    }
}

bool excerpt_may_be_shared(const char *root, const char *file) {
    return file && (ends_with(file, ".c") || ends_with(file, ".h") || ends_with(file, ".i") ||
                    (path_is_below(root, file) && !strstr(file + strlen(root), "/.")));
}

void excerpt_add(Text *out, SourceText *sources, const Location *at, const char *colour,
                 const char *plain) {
    SourceLine line;
    if (!source_line(sources, at->file, at->line, &line)) {
        return;
    }
    uint32_t first = 0;
    uint32_t last = 0;
    find_marked(&line, at, &first, &last);

    Text shown = {.arena = out->arena};
    Text carets = {.arena = out->arena};
    const char *next = line.start;
    while (next < line.end) {
        uint32_t column = (uint32_t)(next - line.start) + 1;
        if (column > first + MOST_BYTES_AFTER) {
            break;
        }
        uint32_t character = utf8_read(&next, line.end);
        if (column + MOST_BYTES_BEFORE < first) {
            continue;
        }
        int cells = show_character(&shown, character, carets.length);
        for (int cell = 0; cell < cells; cell++) {
            bool opens = column == first && cell == 0;
            text_add_char(&carets, opens ? '^' : column >= first && column < last ? '~' : ' ');
        }
    }
    while (carets.length && carets.data[carets.length - 1] == ' ') {
        carets.data[--carets.length] = '\0';
    }
    bool cut_start = first > MOST_BYTES_BEFORE + 1;
    text_printf(out, "%5u | %s%s%s\n", at->line, cut_start ? "..." : "", text_string(&shown),
                next < line.end ? "..." : "");
    text_printf(out, "      | %s%s%s%s\n", cut_start ? "   " : "", colour, text_string(&carets),
                plain);
}
