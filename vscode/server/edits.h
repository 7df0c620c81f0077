// The text that code actions insert, in the file's own style.
#pragma once

#include "vscode/server/views.h"

#define REASON_PLACEHOLDER "TODO: say why this is safe"

// These give the protocol's WorkspaceEdit, or NULL if the place has changed or is in a macro.
json_object *edit_suppress(Views *views, const Problem *problem);
json_object *edit_annotate(Views *views, const AnnotationVec *annotations);
