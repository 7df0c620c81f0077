// Marks by which a line of the user's is known after it has moved or been indented anew.
#pragma once

#include "core/finding.h"
#include "core/source_text.h"

// Zero if the line can't be read. Logs store these, so the hashes must never change.
LineMark line_mark(SourceText *sources, const char *file, uint32_t line);
// Marks the places, frames and locks of those findings that were not read from a log.
void line_marks_set(SourceText *sources, FindingVec *findings);
