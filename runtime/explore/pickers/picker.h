// The part of a strategy that runs inside the program: it picks among the candidates for a turn.
// A picker may keep a number in each thread's `explored.rank`, which starts as 0.
#pragma once

#include "runtime/explore/candidates.h"
#include "runtime/explore/explorer.h"

typedef struct {
    // There is at least one candidate. The list may be changed.
    Thread *(*pick)(Candidates *candidates);
    // These two may be NULL.
    void (*start)(void);
    void (*observe)(const Entry *operation);
} Picker;

extern const Picker in_order_picker, walk_picker, pct_picker, pos_picker, surw_picker, aimed_picker;

// Leaves those of which `is_held` is false, and returns true; or all, if it is true of all.
bool picker_hold(Candidates *candidates, bool (*is_held)(const Thread *thread));
