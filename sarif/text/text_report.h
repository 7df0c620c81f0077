// A report as text, in the style of a compiler's diagnostics.
#pragma once

#include "core/report.h"

const char *text_render_findings(Arena *arena, const Report *report, bool colour);
// For standard error, whatever the format of the findings is.
const char *text_render_notices(Arena *arena, const Report *report, bool colour);
// A table with a line for each step of the interleaving.
const char *text_render_steps(Arena *arena, const Finding *finding);
