// Describes the variables and fields of a program, for an editor to show.
//
// Invariant: the counts are those that a race finding gives. The result refers only to the report's
// arena.
#pragma once

#include "analyzer/checks/survey.h"
#include "core/variable.h"

// Appends one for each declaration that some thread accesses or locks.
void variables_describe(Survey *survey, VariableVec *variables);
