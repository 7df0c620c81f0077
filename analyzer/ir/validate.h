// Checks that a program keeps the promises of ir.h. A breach is a bug in a front end.
#pragma once

#include "analyzer/ir/ir.h"
#include "base/error.h"

// The error names the first breach, with its function and instruction.
bool program_validate(const Program *program, Error *error);
