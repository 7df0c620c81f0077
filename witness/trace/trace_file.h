// Traces as users keep them: each process's packed records, then a JSON description of the program
// and of each site, under one checksum. Such a file can be analysed without the program.
#pragma once

#include "core/target.h"
#include "witness/trace/recording.h"

enum {
    TRACE_FILE_VERSION = 2
};

bool recording_save(const Recording *recording, const Target *target, const char *path,
                    Error *error);
bool recording_load(Arena *arena, const char *path, Recording *recording, Target *target,
                    Error *error);
// Only the principal trace of the file.
bool trace_load(Arena *arena, const char *path, Trace *trace, Target *target, Error *error);
// What the header of a whole file must hold.
uint64_t trace_file_checksum(const char *data, size_t size);
