// The annotations that a program already obeys.
//
// Invariant: a guard is listed only with the requirements that make it hold, so writing all of them
// into the source gives no `guard-violation`.
#pragma once

#include <stdio.h>

#include "analyzer/checks/survey.h"

// One line each, in source order.
void guards_infer(Survey *survey, FILE *out);
