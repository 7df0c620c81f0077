// A report as one HTML page that needs no other file and no network.
//
// Invariant: the user's text is only in the page's JSON and in Graphviz's pictures. The script in
// page/ shows it as text, and the page's content policy lets nothing else run or load.
#pragma once

#include "base/error.h"
#include "core/report.h"

// NULL on failure.
const char *html_render(Arena *arena, const Report *report, Error *error);
