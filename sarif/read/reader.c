#include "sarif/read/reader.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sarif/uri.h"

bool read_next(LogReader *reader, ItemCursor *cursor, const char *key) {
    if (reader->json.failed || cursor->next >= json_length(cursor->array)) {
        return false;
    }
    cursor->current = json_object_array_get_idx(cursor->array, cursor->next++);
    if (!json_object_is_type(cursor->current, json_type_object)) {
        json_reject(&reader->json, "\"%s\" must hold only objects", key);
    }
    return !reader->json.failed;
}

json_object *read_optional(LogReader *reader, json_object *object, const char *key,
                           json_type type) {
    return json_object_object_get(object, key) ? json_read_member(&reader->json, object, key, type)
                                               : NULL;
}

json_object *read_object(LogReader *reader, json_object *object, const char *key) {
    return read_optional(reader, object, key, json_type_object);
}

bool read_flag(LogReader *reader, json_object *object, const char *key) {
    return json_object_get_boolean(read_optional(reader, object, key, json_type_boolean));
}

uint32_t read_count(LogReader *reader, json_object *object, const char *key) {
    return json_has(object, key) ? (uint32_t)json_read_number(&reader->json, object, key, INT32_MAX)
                                 : 0;
}

size_t read_choice(LogReader *reader, json_object *object, const char *key,
                   const char *const *names, size_t count) {
    const char *name = json_read_optional_string(&reader->json, object, key);
    for (size_t i = 0; name && i < count; i++) {
        if (same_string(names[i], name)) {
            return i;
        }
    }
    if (name) {
        json_reject(&reader->json, "this heddle knows no %s \"%s\"; a newer one may", key, name);
    }
    return 0;
}

const char *read_undo_inert(Arena *arena, const char *text) {
    Text plain = {.arena = arena};
    bool has_escapes = strstr(text, "](") != NULL;
    for (; *text; text++) {
        bool is_escape = has_escapes && *text == '\\' && text[1] && strchr("[]\\", text[1]);
        text += is_escape || ((*text == '{' || *text == '}') && text[1] == *text);
        text_add_char(&plain, *text);
    }
    return text_string(&plain);
}

const char *read_inert_message(LogReader *reader, json_object *object, const char *key) {
    return json_read_optional_string(&reader->json, read_object(reader, object, key), "text");
}

const char *read_message(LogReader *reader, json_object *object, const char *key) {
    const char *text = read_inert_message(reader, object, key);
    return text ? read_undo_inert(reader->json.arena, text) : NULL;
}

static const char *file_of(LogReader *reader, const char *uri, size_t length) {
    Arena *arena = reader->json.arena;
    uint32_t index = intern_bytes(arena, &reader->uris, uri, length);
    if (index == reader->files.count) {
        uri = interned_text(&reader->uris, index);
        const char *path = uri_to_path(arena, uri);
        if (!path) {
            json_reject(&reader->json, "\"%s\" is not the URI of a file", uri);
        }
        vec_push(arena, &reader->files,
                 path_resolve(arena, path_join(arena, reader->root, path ? path : "")));
    }
    return reader->files.items[index];
}

static uint32_t byte_column(LogReader *reader, const char *file, uint32_t number, uint32_t column) {
    SourceLine line;
    return column && source_line(&reader->sources, file, number, &line)
               ? source_byte_column(&line, column)
               : column;
}

Location read_region(LogReader *reader, json_object *artifact, json_object *region) {
    const char *uri = json_read_optional_string(&reader->json, artifact, "uri");
    if (!uri) {
        return (Location){0};
    }
    Location at = {file_of(reader, uri, strlen(uri)), read_count(reader, region, "startLine"),
                   .end_line = read_count(reader, region, "endLine")};
    at.column = byte_column(reader, at.file, at.line, read_count(reader, region, "startColumn"));
    at.end_column =
        byte_column(reader, at.file, at.end_line, read_count(reader, region, "endColumn"));
    return at;
}

Location read_location(LogReader *reader, json_object *location) {
    json_object *physical = read_object(reader, location, "physicalLocation");
    return read_region(reader, read_object(reader, physical, "artifactLocation"),
                       read_object(reader, physical, "region"));
}

Location read_exact_place(LogReader *reader, json_object *object, const char *key) {
    const char *text = json_object_get_string(read_optional(reader, object, key, json_type_string));
    if (!text) {
        return (Location){0};
    }
    uint32_t numbers[4];
    size_t length = strlen(text);
    for (size_t i = COUNT_OF(numbers); i-- > 0;) {
        const char *colon = memrchr(text, ':', length);
        char *end = NULL;
        unsigned long number =
            colon && isdigit((unsigned char)colon[1]) ? strtoul(colon + 1, &end, 10) : 0;
        if (end != text + length || number > INT32_MAX) {
            json_reject(&reader->json, "\"%s\" is not a place in a file", text);
            return (Location){0};
        }
        numbers[i] = (uint32_t)number;
        length = (size_t)(colon - text);
    }
    return (Location){file_of(reader, text, length), numbers[0], numbers[1], numbers[2],
                      numbers[3]};
}
