// A line of source with carets under a range, as a compiler prints it.
#pragma once

#include "base/text.h"
#include "core/location.h"
#include "core/source_text.h"

// Whether lines of the file may go into a report that will be passed on. A log or a `#line` can
// name any file, so this holds for C files, and for others only in the open parts of the
// repository.
bool excerpt_may_be_shared(const char *root, const char *file);
// Adds nothing if the line can't be read. `colour` and `plain` go around the carets.
void excerpt_add(Text *out, SourceText *sources, const Location *at, const char *colour,
                 const char *plain);
