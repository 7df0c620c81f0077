// Traces as users keep them: the runtime's records, then a JSON description of the program and of
// each site, under one checksum. Such a file can be analysed without the program.
#pragma once

#include "core/target.h"
#include "witness/trace/trace.h"

// `recorded` is the file that the trace was decoded from.
bool trace_save(const Trace *trace, FileContents recorded, const Target *target, const char *path,
                Error *error);
bool trace_load(Arena *arena, const char *path, Trace *trace, Target *target, Error *error);
