// The IR printed back as one file of GNU C that needs no header.
//
// Invariant: if the program has no OP_UNKNOWN and no skipped function, the printed one behaves as
// the original does. Reaching an OP_UNKNOWN traps.
#pragma once

#include <stdio.h>

#include "analyzer/ir/ir.h"

void program_print_c(const Program *program, FILE *out);
