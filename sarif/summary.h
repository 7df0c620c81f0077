// What a report comes to, in the same words for every format.
#pragma once

#include "core/report.h"

// "1 confirmed, 2 candidates".
const char *summary_of_findings(Arena *arena, const Report *report);
// That, with the work done and all that the list of findings lacks, as a line.
const char *summary_of_report(Arena *arena, const Report *report);
