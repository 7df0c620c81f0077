// What the parts of the SARIF reader share. A fault is kept in `json`, and reading goes on with
// empty values.
#pragma once

#include "base/json.h"
#include "core/report.h"
#include "core/source_text.h"

typedef struct {
    JsonReader json;
    const char *root; // Where relative URIs start.
    Interner uris;
    StringVec files; // For each URI.
    SourceText sources;
} LogReader;

// Runs its body with `item` as each object of an array that may be missing.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared.
#define read_each(item, reader, object, key)                                               \
    for (ItemCursor item##_cursor = {read_optional(reader, object, key, json_type_array)}; \
         read_next(reader, &item##_cursor, key);)                                          \
        for (json_object *item = item##_cursor.current; item; item = NULL)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    json_object *array, *current;
    size_t next;
} ItemCursor;

bool read_next(LogReader *reader, ItemCursor *cursor, const char *key);
// These read a missing member as NULL, false or 0.
json_object *read_optional(LogReader *reader, json_object *object, const char *key, json_type type);
json_object *read_object(LogReader *reader, json_object *object, const char *key);
bool read_flag(LogReader *reader, json_object *object, const char *key);
uint32_t read_count(LogReader *reader, json_object *object, const char *key);
// The place of the member's text among `names`.
size_t read_choice(LogReader *reader, json_object *object, const char *key,
                   const char *const *names, size_t count);

// The text of a message object as it is stored, and as it was before sarif_inert.
const char *read_inert_message(LogReader *reader, json_object *object, const char *key);
const char *read_message(LogReader *reader, json_object *object, const char *key);
const char *read_undo_inert(Arena *arena, const char *text);
// From a SARIF `location` object, which may be NULL.
Location read_location(LogReader *reader, json_object *location);
// From the two parts of its `physicalLocation`.
Location read_region(LogReader *reader, json_object *artifact, json_object *region);
// From what sarif_set_exact_place wrote.
Location read_exact_place(LogReader *reader, json_object *object, const char *key);

// These give a finding its subject, message, places and steps.
void read_details(LogReader *reader, json_object *details, Finding *finding);
void read_without_details(LogReader *reader, json_object *result, Finding *finding);
// Its edits have no offsets in the file, only an order.
const Patch *read_fix(LogReader *reader, json_object *fix);
Graph read_graph(LogReader *reader, json_object *object);
