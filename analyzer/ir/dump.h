// The IR as text, in source order and without addresses, so that tests can compare it.
#pragma once

#include <stdio.h>

#include "analyzer/ir/ir.h"

void program_dump(const Program *program, FILE *out);
