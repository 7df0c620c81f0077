// Graphs as DOT and SVG files, through libcgraph and libgvc.
#pragma once

#include "base/error.h"
#include "core/report.h"

// Writes the interleaving of each finding that has one into `folder`, and sets the finding's
// `picture`. `with_graphs` adds the report's own graphs.
bool pictures_write(Report *report, const char *folder, bool with_graphs, Error *error);
// For each of the report's graphs, adds an `<svg>` element, or NULL if it is too large to draw.
bool pictures_draw(Arena *arena, const Report *report, StringVec *pictures, Error *error);
