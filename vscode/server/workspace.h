// All that the editor works on: its open files, and the projects that they belong to.
#pragma once

#include "vscode/server/client.h"
#include "vscode/server/codebase.h"

typedef struct {
    Arena *arena;
    Client client;
    InspectOptions options; // The user's settings.
    const char *root;       // Resolved; NULL if the editor has no folder.
    const char *named_root; // The same as the editor spells it.
    Documents documents;
    Vec(Codebase *) codebases;
} Workspace;

// Brings the codebases in line with the root, the open files and the compile databases on disk.
void workspace_find_codebases(Workspace *workspace);
void workspace_close(Workspace *workspace);
// Whether a codebase further down knows the file better.
bool workspace_is_overruled(const Workspace *workspace, const Codebase *codebase, const char *path);
// The URI by which the editor knows a resolved path.
const char *workspace_uri(const Workspace *workspace, Arena *arena, const char *path);
