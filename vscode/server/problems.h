// Words a report's findings and notices as an editor shows them.
#pragma once

#include "core/report.h"
#include "vscode/server/outcome.h"

// Fills in the outcome's problems, log and count of skips, in the report's arena.
void problems_describe(const Report *report, Outcome *outcome);
