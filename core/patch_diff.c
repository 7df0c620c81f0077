// Edits as a unified diff.
#include <string.h>

#include "core/patch.h"

enum {
    CONTEXT = 3
};

typedef Vec(FileContents) LineVec;

// Lines of the original, from 0, and those that take their place.
typedef struct {
    uint32_t first, end;
    LineVec added;
} Change;

typedef Vec(Change) ChangeVec;

static LineVec split_lines(Arena *arena, FileContents text) {
    LineVec lines = {0};
    for (const char *next = text.data, *end = next + text.size; next < end;) {
        const char *stop = memchr(next, '\n', (size_t)(end - next));
        stop = stop ? stop + 1 : end;
        vec_push(arena, &lines, (FileContents){next, (size_t)(stop - next)});
        next = stop;
    }
    return lines;
}

static bool same_line(FileContents left, FileContents right) {
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

static Change trimmed(Change change, const LineVec *lines) {
    while (change.first < change.end && change.added.count &&
           same_line(lines->items[change.end - 1], vec_last(&change.added))) {
        change.end--;
        change.added.count--;
    }
    while (change.first < change.end && change.added.count &&
           same_line(lines->items[change.first], change.added.items[0])) {
        change.first++;
        change.added.items++;
        change.added.count--;
    }
    return change;
}

// Changes that touch are made one, so that all their removals come first.
static void add_change(Arena *arena, ChangeVec *changes, Change change) {
    if (changes->count && vec_last(changes).end == change.first) {
        LineVec added = {0};
        vec_append(arena, &added, &vec_last(changes).added);
        vec_append(arena, &added, &change.added);
        vec_last(changes) = (Change){vec_last(changes).first, change.end, added};
    } else {
        vec_push(arena, changes, change);
    }
}

static ChangeVec find_changes(Arena *arena, const Original *original, const LineVec *lines,
                              const EditVec *edits) {
    const char *data = original->text.data;
    EditVec own = edits_of_file(arena, edits, original->path);
    ChangeVec changes = {0};
    for (uint32_t i = 0; i < own.count;) {
        Change change = {own.items[i].at.line - 1, own.items[i].at.line};
        Text text = {.arena = arena};
        const char *end = data + original->text.size;
        const char *done = change.first < lines->count ? lines->items[change.first].data : end;
        for (; i < own.count && own.items[i].at.line <= change.end; i++) {
            text_add_bytes(&text, done, (size_t)(data + own.items[i].start - done));
            text_add(&text, own.items[i].text);
            done = data + own.items[i].end;
            change.end = own.items[i].at.end_line;
        }
        end = change.end < lines->count ? lines->items[change.end].data : end;
        change.end = change.end < lines->count ? change.end : lines->count;
        text_add_bytes(&text, done, (size_t)(end - done));
        change.added = split_lines(arena, (FileContents){text_string(&text), text.length});
        add_change(arena, &changes, trimmed(change, lines));
    }
    return changes;
}

static void add_lines(Text *diff, char sign, const LineVec *lines, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end && i < lines->count; i++) {
        FileContents line = lines->items[i];
        text_add_char(diff, sign);
        text_add_bytes(diff, line.data, line.size);
        text_add(diff, line.data[line.size - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    }
}

void edits_add_diff(Text *diff, const Original *original, const char *name, const EditVec *edits) {
    LineVec lines = split_lines(diff->arena, original->text);
    ChangeVec changes = find_changes(diff->arena, original, &lines, edits);
    const char *tab = strchr(name, ' ') ? "\t" : ""; // Which tells `patch` where the name ends.
    uint32_t shift = 0;
    text_printf(diff, "--- a/%s%s\n+++ b/%s%s\n", name, tab, name, tab);
    for (uint32_t i = 0; i < changes.count;) {
        Text body = {.arena = diff->arena};
        uint32_t first = changes.items[i].first > CONTEXT ? changes.items[i].first - CONTEXT : 0;
        uint32_t done = first;
        uint32_t growth = 0;
        for (; i < changes.count && changes.items[i].first <= done + 2 * CONTEXT; i++) {
            const Change *change = &changes.items[i];
            add_lines(&body, ' ', &lines, done, change->first);
            add_lines(&body, '-', &lines, change->first, change->end);
            add_lines(&body, '+', &change->added, 0, change->added.count);
            growth += change->added.count - (change->end - change->first);
            done = change->end;
        }
        uint32_t end = done + CONTEXT < lines.count ? done + CONTEXT : lines.count;
        add_lines(&body, ' ', &lines, done, end);
        text_printf(diff, "@@ -%u,%u +%u,%u @@\n", first + 1, end - first, first + 1 + shift,
                    end - first + growth);
        text_add_bytes(diff, body.data, body.length);
        shift += growth;
    }
}
