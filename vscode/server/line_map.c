// Heckel's method: lines that occur once in each text anchor the match, which spreads from them.
#include "vscode/server/line_map.h"

typedef struct {
    uint32_t count;
    uint32_t *contents; // A number for each distinct line.
    uint32_t *partners; // 1 + the index in the other text, or 0.
} Lines;

static Lines number_lines(Arena *arena, Interner *contents, const SourceFile *file) {
    uint32_t count = file->line_starts.count;
    Lines lines = {count, arena_array(arena, uint32_t, count), arena_array(arena, uint32_t, count)};
    SourceLine line;
    for (uint32_t i = 0; source_file_line(file, i + 1, &line); i++) {
        lines.contents[i] =
            intern_bytes(arena, contents, line.start, (size_t)(line.end - line.start));
    }
    return lines;
}

// An index that has wrapped below 0 is out of range too.
static bool pair(Lines *before, Lines *after, uint32_t old, uint32_t new) {
    if (old >= before->count || new >= after->count || before->partners[old] ||
        after->partners[new] || before->contents[old] != after->contents[new]) {
        return false;
    }
    before->partners[old] = new + 1;
    after->partners[new] = old + 1;
    return true;
}

static void spread(Lines *before, Lines *after, uint32_t old, uint32_t new, int step) {
    while (pair(before, after, old, new)) {
        old += (uint32_t)step;
        new += (uint32_t)step;
    }
}

// For each distinct line: 1 + the index of its only unpaired use, 0 for none, or UINT32_MAX.
static uint32_t *only_uses(Arena *arena, const Lines *lines, uint32_t distinct) {
    uint32_t *uses = arena_array(arena, uint32_t, distinct);
    for (uint32_t i = 0; i < lines->count; i++) {
        if (!lines->partners[i]) {
            uses[lines->contents[i]] = uses[lines->contents[i]] ? UINT32_MAX : i + 1;
        }
    }
    return uses;
}

MappedLine *line_map(Arena *arena, const SourceFile *before, const SourceFile *after) {
    Interner contents = {0};
    Lines old = number_lines(arena, &contents, before);
    Lines new = number_lines(arena, &contents, after);
    spread(&old, &new, 0, 0, 1);
    spread(&old, &new, old.count - 1, new.count - 1, -1);
    const uint32_t *old_uses = only_uses(arena, &old, contents.count);
    const uint32_t *new_uses = only_uses(arena, &new, contents.count);
    for (uint32_t i = 0; i < contents.count; i++) {
        if (pair(&old, &new, old_uses[i] - 1, new_uses[i] - 1)) {
            spread(&old, &new, old_uses[i], new_uses[i], 1);
            spread(&old, &new, old_uses[i] - 2, new_uses[i] - 2, -1);
        }
    }
    MappedLine *map = arena_array(arena, MappedLine, old.count);
    for (uint32_t i = 0, previous = 0; i < old.count; previous = map[i++].line) {
        bool follows =
            previous < new.count && (!i || map[i - 1].is_same || !new.partners[previous]);
        map[i] = old.partners[i] ? (MappedLine){old.partners[i], true}
                                 : (MappedLine){previous + follows};
    }
    return map;
}
