// Appending records to the trace file.
#pragma once

#include "runtime/run.h"

// Sets `run.header`, and returns whether this process is to be scheduled. The first takes the file
// itself, and a later one a copy, unless the run is explored.
bool log_claim(const char *path, bool is_explored);
// The same, in a child of `fork`.
bool log_claim_again(void);
// Whether the plan's steps and choices are meant for this process.
bool log_is_planned(void);
// Tells heddle that the other processes need not go on.
void log_announce_halt(void);
void log_record(const WireRecord *record);
// Writes a record of the present tick.
void log_note(WireKind kind, uint32_t site, uint64_t object, uint64_t size, uint64_t value);
void log_text(WireKind kind, uint64_t object, uint64_t value, const char *text);
// Lifts the size limit, for the description of a fault.
void log_use_reserve(bool uses_reserve);
