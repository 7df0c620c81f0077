// One run of a command: the records of each process that `heddle cc` built, and how it ended.
#pragma once

#include "base/map.h"
#include "witness/trace/symbols.h"
#include "witness/trace/trace.h"

typedef struct {
    WireHeader header;
    Records records;
    Vec(FrameVec) frames; // For each site, if the recording was saved.
    ProcessName name;
} RecordedProcess;

typedef struct {
    const char *name;               // For errors.
    Vec(RecordedProcess) processes; // In the order in which they started.
    uint32_t lost_count;            // Of those that could not write a trace.
    uint32_t stray_count;           // Of those that outlived the command, and were ended.
    Symbols *symbols;               // NULL if it was saved.
    uint32_t sampled;               // In millionths, or 0 if all was looked at.
    ProcessEnd end;
    int end_code;
    const char *output;
    double seconds;
} Recording;

typedef enum {
    READ_OUTLINE, // No events.
    READ_EVENTS,
} Reading;

// Takes in the files that a run has left at `path`, and removes them. It must then be closed.
bool recording_collect(Arena *arena, const char *path, Recording *recording, Error *error);
void recording_close(Recording *recording);
// Numbers the processes of each program.
void recording_name_processes(Arena *arena, Recording *recording);
// The trace must not be searched once the recording is closed, but it keeps its events.
bool recording_read(Arena *arena, const Recording *recording, uint32_t process, Reading reading,
                    Trace *trace, Error *error);
// The trace that says most: one with that fault, else with any, else that of the `planned` process,
// else the first with threads. `wanted` may be 0.
bool recording_read_principal(Arena *arena, const Recording *recording, WireFault wanted,
                              ProcessName planned, Trace *trace, Error *error);

// The file of a run's process, which is counted from 0.
const char *recording_file(Arena *arena, const char *path, uint32_t process);
// Maps such a file as far as it is written, or `may_grow`. Returns NULL if it is none, or not yet
// one. `*size` is for munmap.
const WireHeader *recording_map(const char *file, bool may_grow, size_t *size);
