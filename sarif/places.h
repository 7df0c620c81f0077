// SARIF's locations and messages: repository-relative URIs, UTF-16 columns and inert text.
#pragma once

#include "base/json.h"
#include "core/location.h"
#include "core/source_text.h"

typedef struct {
    Arena *arena;
    const char *root; // The repository around the working directory, or else that directory.
    SourceText sources;
} SarifPlaces;

SarifPlaces sarif_places(Arena *arena);
// Fills a SARIF `location` object. `at` names a file; `message` may be NULL.
void sarif_fill_location(SarifPlaces *places, json_object *location, const Location *at,
                         const char *message);
// Text in which nothing can be taken for a link or a placeholder.
const char *sarif_inert(Arena *arena, const char *text);
// Sets `key` to a message object that holds `text` as it is.
void sarif_set_message(json_object *object, const char *key, const char *text);
