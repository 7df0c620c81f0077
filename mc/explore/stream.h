// The events that a listener reads, as lines of JSON. docs/listeners.md describes them.
#pragma once

#include "core/report.h"
#include "mc/explore/journal.h"
#include "witness/replay/names.h"

enum {
    STREAM_VERSION = 1
};

void stream_add_start(Text *text, const char *strategy, uint64_t seed);
// The namer has the run's transcript.
void stream_add_run(Text *text, const Namer *namer, const Journal *journal, uint64_t number,
                    const char *strategy);
void stream_add_end(Text *text, const Report *report, uint64_t runs);
