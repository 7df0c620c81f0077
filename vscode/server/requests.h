// Answers to questions about a place in an open file, from the results at hand.
#pragma once

#include "vscode/server/views.h"

// NULL if nothing is known there.
json_object *hover_answer(const Workspace *workspace, const Document *document, Position position);
json_object *actions_answer(const Workspace *workspace, const Document *document, Position start,
                            Position end);
