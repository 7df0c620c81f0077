// A report as text, in the style of a compiler's diagnostics.
#pragma once

#include "core/report.h"

const char *text_render_findings(Arena *arena, const Report *report, bool colour);
// For standard error, whatever the format of the findings is.
const char *text_render_notices(Arena *arena, const Report *report, bool colour);
// One line. `hidden` is the number of doubtful candidates that were left out of the report.
const char *text_render_summary(Arena *arena, const Report *report, size_t hidden);
