// A report as GitHub's Markdown, for a pull request's comment or a job's summary.
//
// Invariant: it fits in a comment, and says what had no room.
#pragma once

#include "core/report.h"

// With an `address`, each place in the repository links to its URI below that address.
const char *markdown_render(Arena *arena, const Report *report, const char *address);
