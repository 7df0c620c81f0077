// Picks the declarations that are worth parsing. Most of a unit is headers that it hardly uses.
//
// Invariant: every declaration of a name that a needed declaration mentions is needed too. Names
// are compared as text, whatever their scope, so this may keep too much but never too little.
#pragma once

#include "analyzer/front/syntax/outline.h"

// Starts from all of the unit's own file, and from what the user's headers define for the linker.
void mark_needed(Arena *arena, const TokenStream *stream, ExternalVec *externals);
