// A report as a SARIF 2.1.0 log, in the form that GitHub code scanning reads.
#pragma once

#include "core/report.h"

const char *sarif_render(Arena *arena, const Report *report);
