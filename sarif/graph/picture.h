// Graphs as DOT and SVG files, through libcgraph and libgvc.
#pragma once

#include "base/error.h"
#include "core/report.h"

// Writes the report's graphs, and the interleaving of each finding that has one, into `folder`.
// Sets those findings' `picture`.
bool pictures_write(Report *report, const char *folder, Error *error);
