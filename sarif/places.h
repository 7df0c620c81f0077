// SARIF's locations and messages: repository-relative URIs, UTF-16 columns and inert text.
#pragma once

#include "base/json.h"
#include "core/patch.h"
#include "core/source_text.h"

typedef struct {
    Arena *arena;
    const char *root; // What URIs are relative to.
    SourceText sources;
} SarifPlaces;

// Fills a SARIF `location` object. `at` names a file; `message` may be NULL.
void sarif_fill_location(SarifPlaces *places, json_object *location, const Location *at,
                         const char *message);
// Fills a `fix` object.
void sarif_fill_fix(SarifPlaces *places, json_object *fix, const Patch *patch);
// Sets `key` to "URI:LINE:COLUMN:END_LINE:END_COLUMN", with columns in bytes, if `at` names a file.
void sarif_set_exact_place(const SarifPlaces *places, json_object *object, const char *key,
                           const Location *at);
// Sets `key` to the text as valid UTF-8, unless it is NULL.
void sarif_set_text(Arena *arena, json_object *object, const char *key, const char *text);
// Text in which nothing can be taken for a link or a placeholder.
const char *sarif_inert(Arena *arena, const char *text);
// Sets `key` to a message object that holds `text` as it is.
void sarif_set_message(json_object *object, const char *key, const char *text);
