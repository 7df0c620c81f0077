// Words what is known of each variable, for hover.
#pragma once

#include "vscode/server/outcome.h"

void portraits_describe(Arena *arena, const VariableVec *variables, Outcome *outcome);
