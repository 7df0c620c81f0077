#include "sarif/line_hash.h"

#include <inttypes.h>

#include "base/utf8.h"

enum {
    HASHED_UNITS = 100,
    MULTIPLIER = 37,
    END_OF_FILE_UNIT = 65535
};

// The hash runs on over following lines, with every line ending as LF, and no spaces or tabs.
static uint64_t hash_from(const char *next, const char *end) {
    uint16_t units[HASHED_UNITS + 1] = {0};
    size_t count = 0;
    while (next < end && count < HASHED_UNITS) {
        const char *start = next;
        uint32_t character = utf8_read(&next, end);
        if (character == ' ' || character == '\t' || (character == '\r' && *next == '\n')) {
            continue;
        }
        if (character > 0xFFFF) {
            units[count++] = (uint16_t)(0xD800 + ((character - 0x10000) >> 10));
            character = 0xDC00 + (character & 0x3FF);
        } else if (character >= 0x80 && next == start + 1) {
            character = 0xFFFD; // GitHub decodes every file as UTF-8.
        }
        units[count++] = character == '\r' ? '\n' : (uint16_t)character;
    }
    if (count < HASHED_UNITS) {
        units[count] = END_OF_FILE_UNIT;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < HASHED_UNITS; i++) {
        hash = hash * MULTIPLIER + units[i];
    }
    return hash;
}

static StringVec hash_lines(SourceText *sources, const char *path) {
    Arena *arena = sources->arena;
    StringVec hashes = {0};
    IntMap occurrences = {0};
    SourceLine line;
    for (uint32_t number = 1; source_line(sources, path, number, &line); number++) {
        uint64_t hash = hash_from(line.start, line.file_end);
        uint32_t occurrence = int_map_get_or_put(arena, &occurrences, hash, 0) + 1;
        int_map_put(arena, &occurrences, hash, occurrence);
        vec_push(arena, &hashes, arena_printf(arena, "%" PRIx64 ":%u", hash, occurrence));
    }
    return hashes;
}

const char *line_hash(LineHashes *hashes, const char *path, uint32_t number) {
    Arena *arena = hashes->sources->arena;
    uint32_t index = intern_string(arena, &hashes->paths, path);
    if (index == hashes->files.count) {
        vec_push(arena, &hashes->files, hash_lines(hashes->sources, path));
    }
    const StringVec *lines = &hashes->files.items[index];
    return number >= 1 && number <= lines->count ? lines->items[number - 1] : NULL;
}
