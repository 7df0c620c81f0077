// Reading and writing JSON through json-c, with errors that name the file and the key.
#pragma once

#include <json-c/json.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

// Parses one document, after an optional byte order mark. The caller releases the result with
// json_object_put. `name` describes the text in errors.
json_object *json_parse(const char *name, const char *text, size_t size, Error *error);
json_object *json_parse_file(const char *path, Error *error);
// Releases `root`, and returns its text with a final newline.
const char *json_finish(Arena *arena, json_object *root, bool pretty);

// Reads members, remembering the first fault so that a caller may check once, at the end.
typedef struct {
    Arena *arena;
    const char *name;
    Error *error;
    bool failed;
} JsonReader;

void json_reject(JsonReader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool json_has(json_object *object, const char *key);
// A member that is missing or of another type is a fault, and reads as empty.
json_object *json_read_member(JsonReader *reader, json_object *object, const char *key,
                              json_type type);
const char *json_read_string(JsonReader *reader, json_object *object, const char *key);
uint64_t json_read_number(JsonReader *reader, json_object *object, const char *key, uint64_t most);
// A missing member reads as NULL, or as no strings.
json_object *json_read_optional_array(JsonReader *reader, json_object *object, const char *key);
const char *json_read_optional_string(JsonReader *reader, json_object *object, const char *key);
StringVec json_read_strings(JsonReader *reader, json_object *object, const char *key);
// Follows keys, as in "textDocument.uri". NULL if there is no such member of that type.
json_object *json_find(json_object *root, const char *keys, json_type type);
// The string there, or "".
const char *json_find_string(json_object *root, const char *keys);
// The length of an array that may be NULL.
size_t json_length(json_object *array);

// A NULL value adds nothing.
void json_set_string(json_object *object, const char *key, const char *value);
void json_set_strings(json_object *object, const char *key, const StringVec *values);
void json_set_number(json_object *object, const char *key, uint64_t value);
void json_set_bool(json_object *object, const char *key, bool value);
// These return the new, empty container.
json_object *json_set_object(json_object *object, const char *key);
json_object *json_set_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);
