// Appending records to the trace file.
#pragma once

#include "runtime/run.h"

// Maps the file and sets `run.header`. Returns whether this process is the first to ask for it.
bool log_claim(const char *path);
void log_record(const WireRecord *record);
// Writes a record of the present tick.
void log_note(WireKind kind, uint32_t site, uint64_t object, uint64_t size, uint64_t value);
void log_text(WireKind kind, uint64_t object, uint64_t value, const char *text);
// Lifts the size limit, for the description of a fault.
void log_use_reserve(void);
