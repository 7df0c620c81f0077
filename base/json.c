#include "base/json.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

static unsigned line_at(const char *text, size_t offset) {
    unsigned line = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text[i] == '\n';
    }
    return line;
}

json_object *json_parse(const char *name, const char *text, size_t size, Error *error) {
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        size -= 3;
    }
    if (size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0)) {
        error_set(error, "%s: the file is UTF-16; save it as UTF-8", name);
        return NULL;
    }
    json_tokener *tokener = json_tokener_new();
    json_object *root = json_tokener_parse_ex(tokener, text, size < INT_MAX ? (int)size : INT_MAX);
    enum json_tokener_error fault = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (root && end >= size) {
        return root;
    }
    const char *cause = fault == json_tokener_continue  ? "it ends too early"
                        : fault != json_tokener_success ? json_tokener_error_desc(fault)
                        : root                          ? "more text follows the document"
                                                        : "it holds only null";
    error_set(error, "%s:%u: not valid JSON: %s", name, line_at(text, end < size ? end : size),
              cause);
    json_object_put(root);
    return NULL;
}

json_object *json_parse_file(const char *path, Error *error) {
    Arena *scratch = arena_create();
    FileContents contents;
    json_object *root = file_read(scratch, path, &contents, error)
                            ? json_parse(path, contents.data, contents.size, error)
                            : NULL;
    arena_destroy(scratch);
    return root;
}

const char *json_finish(Arena *arena, json_object *root, bool pretty) {
    int flags = JSON_C_TO_STRING_NOSLASHESCAPE |
                (pretty ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED : 0);
    const char *text = arena_printf(arena, "%s\n", json_object_to_json_string_ext(root, flags));
    json_object_put(root);
    return text;
}

void json_reject(JsonReader *reader, const char *format, ...) {
    if (reader->failed) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    error_set(reader->error, "%s: %s", reader->name,
              arena_vprintf(reader->arena, format, arguments));
    va_end(arguments);
    reader->failed = true;
}

bool json_has(json_object *object, const char *key) {
    return json_object_object_get_ex(object, key, NULL);
}

json_object *json_read_member(JsonReader *reader, json_object *object, const char *key,
                              json_type type) {
    json_object *member = NULL;
    if (!json_object_object_get_ex(object, key, &member)) {
        json_reject(reader, "\"%s\" is missing", key);
    } else if (!json_object_is_type(member, type)) {
        json_reject(reader, "\"%s\" must be of type %s", key, json_type_to_name(type));
        return NULL;
    }
    return member;
}

const char *json_read_string(JsonReader *reader, json_object *object, const char *key) {
    json_object *member = json_read_member(reader, object, key, json_type_string);
    return member ? arena_strdup(reader->arena, json_object_get_string(member)) : "";
}

uint64_t json_read_number(JsonReader *reader, json_object *object, const char *key, uint64_t most) {
    json_object *member = json_read_member(reader, object, key, json_type_int);
    uint64_t value = json_object_get_uint64(member);
    if (json_object_get_int64(member) < 0 || value > most) {
        json_reject(reader, "\"%s\" must be from 0 to %llu", key, (unsigned long long)most);
        return 0;
    }
    return value;
}

json_object *json_read_optional_array(JsonReader *reader, json_object *object, const char *key) {
    return json_has(object, key) ? json_read_member(reader, object, key, json_type_array) : NULL;
}

const char *json_read_optional_string(JsonReader *reader, json_object *object, const char *key) {
    return json_has(object, key) ? json_read_string(reader, object, key) : NULL;
}

StringVec json_read_strings(JsonReader *reader, json_object *object, const char *key) {
    StringVec strings = {0};
    json_object *array = json_read_optional_array(reader, object, key);
    for (size_t i = 0; i < json_length(array); i++) {
        json_object *item = json_object_array_get_idx(array, i);
        if (!json_object_is_type(item, json_type_string)) {
            json_reject(reader, "\"%s\" must hold only strings", key);
            return (StringVec){0};
        }
        vec_push(reader->arena, &strings,
                 arena_strdup(reader->arena, json_object_get_string(item)));
    }
    return strings;
}

json_object *json_find(json_object *root, const char *keys, json_type type) {
    Arena *arena = arena_create();
    for (char *rest = arena_strdup(arena, keys); rest && root;) {
        json_object *member = NULL;
        json_object_object_get_ex(root, strsep(&rest, "."), &member);
        root = member;
    }
    arena_destroy(arena);
    return json_object_is_type(root, type) ? root : NULL;
}

const char *json_find_string(json_object *root, const char *keys) {
    json_object *found = json_find(root, keys, json_type_string);
    return found ? json_object_get_string(found) : "";
}

size_t json_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

void json_set_string(json_object *object, const char *key, const char *value) {
    if (value) {
        json_object_object_add(object, key, json_object_new_string(value));
    }
}

void json_set_strings(json_object *object, const char *key, const StringVec *values) {
    json_object *array = json_set_array(object, key);
    vec_each(value, values) {
        json_object_array_add(array, json_object_new_string(*value));
    }
}

void json_set_number(json_object *object, const char *key, uint64_t value) {
    json_object_object_add(object, key, json_object_new_uint64(value));
}

void json_set_bool(json_object *object, const char *key, bool value) {
    json_object_object_add(object, key, json_object_new_boolean(value));
}

json_object *json_set_object(json_object *object, const char *key) {
    json_object *member = json_object_new_object();
    json_object_object_add(object, key, member);
    return member;
}

json_object *json_set_array(json_object *object, const char *key) {
    json_object *member = json_object_new_array();
    json_object_object_add(object, key, member);
    return member;
}

json_object *json_append_object(json_object *array) {
    json_object *item = json_object_new_object();
    json_object_array_add(array, item);
    return item;
}
