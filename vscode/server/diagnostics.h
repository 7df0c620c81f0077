// Publishes the results of all codebases, and only what the editor does not have already.
#pragma once

#include "vscode/server/views.h"

typedef struct {
    Arena *arena; // NULL at first.
    Interner uris;
    Vec(uint64_t) hashes;
} Published;

void diagnostics_publish(Workspace *workspace, Published *published);
json_object *diagnostic_of(Views *views, const Problem *problem);
