#include "vscode/server/documents.h"

#include <string.h>

#include "base/path.h"
#include "base/uri.h"
#include "core/source_text.h"
#include "vscode/server/client.h"

Document *documents_open(Documents *documents, const char *uri, json_object *text) {
    Arena *arena = arena_create();
    const char *path = path_of_file_uri(arena, uri);
    if (!path) {
        arena_destroy(arena);
        return NULL;
    }
    Document *document = arena_new(arena, Document);
    *document = (Document){arena, arena_strdup(arena, uri), path_resolve(arena, path), {arena}};
    text_add_bytes(&document->text, json_object_get_string(text),
                   (size_t)json_object_get_string_len(text));
    vec_push(documents->arena, &documents->items, document);
    return document;
}

void documents_close(Documents *documents, Document *document) {
    uint32_t kept = 0;
    vec_each(item, &documents->items) {
        if (*item != document) {
            documents->items.items[kept++] = *item;
        }
    }
    documents->items.count = kept;
    arena_destroy(document->arena);
}

Document *documents_by_uri(const Documents *documents, const char *uri) {
    vec_each(item, &documents->items) {
        if (same_string((*item)->uri, uri)) {
            return *item;
        }
    }
    return NULL;
}

Document *documents_by_path(const Documents *documents, const char *path) {
    vec_each(item, &documents->items) {
        if (same_string((*item)->path, path)) {
            return *item;
        }
    }
    return NULL;
}

static bool read_index(json_object *object, const char *key, uint32_t *index) {
    json_object *number = json_find(object, key, json_type_int);
    int64_t value = json_object_get_int64(number);
    *index = value < INT32_MAX ? (uint32_t)value : INT32_MAX;
    return number && value >= 0;
}

bool position_read(json_object *parent, const char *keys, Position *position) {
    json_object *object = json_find(parent, keys, json_type_object);
    return read_index(object, "line", &position->line) &&
           read_index(object, "character", &position->character);
}

// A position past the end of its line, or of the text, stands for that end.
static size_t offset_of(const Text *text, Position position) {
    const char *next = text_string(text);
    const char *end = next + text->length;
    for (uint32_t line = 0; line < position.line && next < end; next++) {
        line += *next == '\n' || (*next == '\r' && next[1] != '\n');
    }
    SourceLine line = {next, next};
    while (line.end < end && *line.end != '\n' && *line.end != '\r') {
        line.end++;
    }
    return (size_t)(next - text_string(text)) + source_byte_column(&line, position.character + 1) -
           1;
}

bool document_change(Document *document, json_object *change) {
    Text *text = &document->text;
    json_object *inserted = json_find(change, "text", json_type_string);
    size_t start = 0;
    size_t end = text->length;
    if (json_find(change, "range", json_type_object)) {
        Position from;
        Position to;
        if (!position_read(change, "range.start", &from) ||
            !position_read(change, "range.end", &to)) {
            return false;
        }
        start = offset_of(text, from);
        end = offset_of(text, to);
    }
    if (!inserted || start > end) {
        return false;
    }
    Arena *scratch = arena_create();
    size_t rest_length = text->length - end;
    const char *rest = arena_copy(scratch, text_string(text) + end, rest_length);
    text->length = start;
    text_add_bytes(text, json_object_get_string(inserted),
                   (size_t)json_object_get_string_len(inserted));
    text_add_bytes(text, rest, rest_length);
    arena_destroy(scratch);
    return true;
}
