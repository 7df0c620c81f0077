// The annotations that a program already obeys.
//
// Invariant: a guard is listed only with the requirements that make it hold, so writing all of them
// into the source gives no `guard-violation`, unless breaches were allowed.
#pragma once

#include <stdio.h>

#include "analyzer/checks/survey.h"
#include "core/variable.h"

typedef struct GuardInference GuardInference;

GuardInference *guard_inference_create(Survey *survey);
// For one Field or Global, in the report's arena; none if it can't be annotated with the lock of
// that name. With `allows_breaches`, the accesses that lack the lock become violations.
AnnotationVec guard_annotations(GuardInference *inference, const void *declaration,
                                const char *lock_name, bool allows_breaches);
// Prints all, one line each, in source order.
void guards_infer(Survey *survey, FILE *out);
