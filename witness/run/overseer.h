// Deciding when a run is over. A command need not go on once one of its processes has come to the
// expected fault, and a daemon may go on after its command.
#pragma once

#include "witness/detect/live.h"

typedef struct {
    Arena *arena;
    const char *path;
    const volatile WireHeader *first; // NULL if it could not be mapped.
    size_t mapped_size;
    IndexVec children; // Those that heddle had before.
    LiveDetector *live;
    double halted_at, ended_at, progressed_at; // On clock_seconds; 0 until then.
    uint64_t progress;
    bool has_asked;
} Overseer;

// `path` is the run's first file. `listener` may be NULL.
Overseer overseer_open(Arena *arena, const char *path, Symbols *symbols,
                       const LiveListener *listener);
// For ProcessSpec.oversee.
Oversight overseer_look(void *context, bool has_ended);
// Ends the processes that are left. Returns how many there were.
uint32_t overseer_close(Overseer *overseer);
