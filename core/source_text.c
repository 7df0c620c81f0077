#include "core/source_text.h"

#include <ctype.h>
#include <string.h>

#include "base/utf8.h"

SourceFile source_file_of(Arena *arena, FileContents contents) {
    if (!contents.data || contents.size >= UINT32_MAX) {
        return (SourceFile){0};
    }
    const char *text = utf8_skip_mark(contents.data);
    SourceFile file = {.text = text, .size = contents.size - (size_t)(text - contents.data)};
    vec_push(arena, &file.line_starts, 0);
    for (uint32_t i = 0; i < file.size; i++) {
        if (file.text[i] == '\n' || (file.text[i] == '\r' && file.text[i + 1] != '\n')) {
            vec_push(arena, &file.line_starts, i + 1);
        }
    }
    return file;
}

bool source_line(SourceText *sources, const char *path, uint32_t number, SourceLine *line) {
    if (!path) {
        return false;
    }
    uint32_t index = intern_string(sources->arena, &sources->paths, path);
    if (index == sources->files.count) {
        FileContents contents;
        Error ignored;
        bool is_read = overlay_read(sources->overlay, sources->arena, path, &contents, &ignored);
        vec_push(sources->arena, &sources->files,
                 is_read ? source_file_of(sources->arena, contents) : (SourceFile){0});
    }
    return source_file_line(&sources->files.items[index], number, line);
}

bool source_file_line(const SourceFile *file, uint32_t number, SourceLine *line) {
    if (number == 0 || number > file->line_starts.count) {
        return false;
    }
    line->start = file->text + file->line_starts.items[number - 1];
    line->file_end = file->text + file->size;
    line->end = number < file->line_starts.count ? file->text + file->line_starts.items[number]
                                                 : line->file_end;
    while (line->end > line->start && (line->end[-1] == '\n' || line->end[-1] == '\r')) {
        line->end--;
    }
    return true;
}

uint32_t source_utf16_column(const SourceLine *line, uint32_t column) {
    uint32_t units = 1;
    for (const char *next = line->start; next < line->end && next - line->start + 1 < column;) {
        units += utf8_read(&next, line->end) > 0xFFFF ? 2 : 1;
    }
    return units;
}

uint32_t source_byte_column(const SourceLine *line, uint32_t utf16_column) {
    const char *next = line->start;
    for (uint32_t units = 1; next < line->end && units < utf16_column;) {
        units += utf8_read(&next, line->end) > 0xFFFF ? 2 : 1;
    }
    return (uint32_t)(next - line->start) + 1;
}

void source_line_extent(const SourceLine *line, uint32_t *column, uint32_t *end_column) {
    const char *start = line->start;
    const char *end = line->end;
    while (start < end && isspace((unsigned char)*start)) {
        start++;
    }
    while (end > start && isspace((unsigned char)end[-1])) {
        end--;
    }
    *column = (uint32_t)(start - line->start) + 1;
    *end_column = (uint32_t)(end - line->start) + 1;
}
