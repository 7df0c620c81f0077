// Critical reads, after ConSeq: the loads of shared memory whose values decide whether the program
// fails. A failure site is a call that never returns, a division, or an address that is computed.
// The slice goes back from each through temporaries, private variables, arguments and results.
//
// It only aims a search, so it need be neither sound nor complete.
#pragma once

#include "analyzer/ir/ir.h"

// For each function, whether each of its instructions, by index, is such a load.
bool **critical_reads_find(Arena *arena, const Program *program);
