// A line of source with carets under a range, as a compiler prints it.
#pragma once

#include "base/text.h"
#include "core/location.h"
#include "core/source_text.h"

// Adds nothing if the line can't be read. `colour` and `plain` go around the carets.
void excerpt_add(Text *out, SourceText *sources, const Location *at, const char *colour,
                 const char *plain);
