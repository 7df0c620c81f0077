// Reads all units of a project, in parallel.
#pragma once

#include "analyzer/front/front.h"
#include "analyzer/front/module.h"

// Returns a module for each unit, in the report's arena, and reports their notices and statistics.
// NULL if no unit at all could be read.
Module *units_load(const Project *project, const FrontOptions *options, Report *report,
                   Error *error);
