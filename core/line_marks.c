#include "core/line_marks.h"

#include <ctype.h>

#include "base/hash.h"

enum {
    SURROUNDING_LINES = 3, // Above the line, not counting blank ones.
    FURTHEST_LINE = 12,
    MOST_HASHED_BYTES = 1000,
};

// 0 for a blank line.
static uint64_t hash_line(const SourceLine *line) {
    char kept[MOST_HASHED_BYTES];
    size_t size = 0;
    for (const char *next = line->start; next < line->end && size < sizeof kept; next++) {
        if (!isspace((unsigned char)*next)) {
            kept[size++] = *next;
        }
    }
    return size ? hash_bytes(kept, size, 0) : 0;
}

LineMark line_mark(SourceText *sources, const char *file, uint32_t line) {
    SourceLine text;
    if (!source_line(sources, file, line, &text)) {
        return (LineMark){0};
    }
    LineMark mark = {(uint32_t)hash_line(&text) | 1};
    for (uint32_t up = 1, taken = 0; up <= FURTHEST_LINE && taken < SURROUNDING_LINES &&
                                     source_line(sources, file, line - up, &text);
         up++) {
        uint64_t hash = hash_line(&text);
        if (hash) {
            mark.surroundings = mark.surroundings * 31 + (uint32_t)hash;
            taken++;
        }
    }
    return mark;
}

void line_marks_set(SourceText *sources, FindingVec *findings) {
    vec_each(finding, findings) {
        for (uint32_t i = 0; !finding->line_hash && i < finding_place_count(finding); i++) {
            Side *side = finding_place(finding, i);
            side->mark = line_mark(sources, side->at.file, side->at.line);
            vec_each(frame, &side->path) {
                frame->mark = line_mark(sources, frame->at.file, frame->at.line);
            }
            vec_each(lock, &side->held) {
                lock->mark = line_mark(sources, lock->taken_at.file, lock->taken_at.line);
            }
        }
    }
}
