// The settings that come before the steps of a plan, and the ranges of code that both refer to.
#pragma once

#include "runtime/run.h"

static inline const WireStep *settings_first(void) {
    return (const WireStep *)(run.header + 1);
}

static inline const WireRange *settings_ranges(void) {
    return (const WireRange *)(settings_first() + run.header->step_count);
}

// For a step that only settings come before.
static inline bool settings_include(const WireStep *step) {
    return step < settings_first() + run.header->step_count &&
           (step->stop == STOP_CHOICE || step->stop == STOP_EXPECT || step->stop >= STOP_NETWORK);
}

// The first of that kind, or NULL.
static inline const WireStep *settings_find(WireStop stop) {
    for (const WireStep *step = settings_first(); settings_include(step); step++) {
        if (step->stop == stop) {
            return step;
        }
    }
    return NULL;
}
