// The files that the editor has open, with their unsaved text.
#pragma once

#include "base/json.h"
#include "base/text.h"

typedef struct {
    Arena *arena; // Owns the document.
    const char *uri;
    const char *path; // Resolved.
    Text text;
    int64_t version;
} Document;

// Starts as `(Documents){.arena = arena}`.
typedef struct {
    Arena *arena;
    Vec(Document *) items;
} Documents;

// A position of the protocol: both count from 0, and `character` in UTF-16 units.
typedef struct {
    uint32_t line, character;
} Position;

// NULL if the URI names no local file. It must not be open already.
Document *documents_open(Documents *documents, const char *uri, json_object *text);
void documents_close(Documents *documents, Document *document);
// These give NULL if it is not open.
Document *documents_by_uri(const Documents *documents, const char *uri);
Document *documents_by_path(const Documents *documents, const char *path);

// Applies one of `contentChanges`. Fails, and changes nothing, if it is ill-formed.
bool document_change(Document *document, json_object *change);
bool position_read(json_object *parent, const char *keys, Position *position);
