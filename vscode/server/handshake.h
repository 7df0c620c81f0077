// The start of a conversation: the editor's folder, and what each side can do.
#pragma once

#include "vscode/server/workspace.h"

// For `initialize` and `initialized`.
json_object *handshake_answer(Workspace *workspace, json_object *parameters);
bool handshake_finish(Workspace *workspace, json_object *parameters);
