// A detector that follows the processes of a run while they write their traces.
#pragma once

#include "witness/detect/detector.h"
#include "witness/trace/symbols.h"

typedef struct {
    DetectorKind kind;
    // Hears of each meeting as it is flagged. The trace has its sites and threads so far.
    void (*tell)(void *context, const Trace *trace, const Meeting *meeting);
    void *context;
} LiveListener;

typedef struct LiveDetector LiveDetector;

// `path` is that of the run's first file. It must be closed.
LiveDetector *live_open(const char *path, Symbols *symbols, const LiveListener *listener);
// Takes what has been written since, or a part of it unless the run `is_over`.
void live_catch_up(LiveDetector *live, bool is_over);
void live_close(LiveDetector *live);
