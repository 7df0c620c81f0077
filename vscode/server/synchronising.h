// Keeps the workspace in step with the editor's notifications about files.
//
// Each returns whether its parameters were well-formed.
#pragma once

#include "vscode/server/workspace.h"

bool note_opened(Workspace *workspace, json_object *parameters);
bool note_changed(Workspace *workspace, json_object *parameters);
bool note_saved(Workspace *workspace, json_object *parameters);
bool note_closed(Workspace *workspace, json_object *parameters);
bool note_watched_files(Workspace *workspace, json_object *parameters);

// The open document that `textDocument` names, or NULL.
Document *document_named(const Workspace *workspace, json_object *parameters);
