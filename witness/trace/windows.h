// A long trace in overlapping pieces, each of which can be searched like a whole one.
//
// A window after the first opens with a preamble, which stands for all that came before: the start
// of each thread that is alive, with the locks that it holds and the barrier that it waits at.
#pragma once

#include "base/map.h"
#include "witness/trace/events.h"

enum {
    WINDOW_OVERLAP = 20000 // In events.
};

typedef struct {
    Arena *arena;
    const Trace *trace;
    EventCursor cursor;
    EventVec recent; // The events of the last window, without its preamble.
    struct ThreadPast *pasts;
    uint64_t past_serials;
    uint32_t count; // Of windows so far.
    bool is_finished;
} Windows;

Windows windows_open(const Trace *trace);
// The window is the trace with other events, which live as long as `arena`.
bool windows_next(Windows *windows, Arena *arena, Trace *window);
void windows_close(Windows *windows);
