// The kinds of fault, each tried at many points of a run.
#pragma once

#include "tests/faults/trial.h"

typedef struct Sweep Sweep;

struct Sweep {
    const char *name;
    // How many trials cover a run.
    unsigned (*count)(const Sweep *sweep, const Census *census);
    // Prepares the nth of them, from 1. `chance` is random, from 0 to 1.
    void (*aim)(const Sweep *sweep, const Census *census, unsigned nth, double chance, Plan *plan,
                Blow *blow);
    const char *causes;
    Event event;
    bool is_lasting;
    int signal;
    bool has_twin;
    const char *role; // Of the children to kill.
};

extern const Sweep sweeps[];
extern const size_t sweep_count;
