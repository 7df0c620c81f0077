// How static analysis and runs teach each other, after Chen and MacDonald. The analysis says which
// lines to skip, to follow closely and to steer at. Runs say what really calls what, which lines
// touch the same memory, and whether they then hold the same lock.
#pragma once

#include "jobs/dynamic.h"

// It starts as zero but for the first two.
typedef struct {
    Prover *prover;
    const RunOptions *options;
    AccessIndex accesses;
    Feedback feedback;
    bool is_checked;
    uint32_t calls_taken, refinements_taken; // Of the observations.
} Aiming;

// Adds the candidates of the target's sources, if it has any.
void aiming_check_sources(Aiming *aiming);
// Without sources, takes the names from those of the binaries that have run.
void aiming_index_binaries(Aiming *aiming);
bool aiming_wants_calls(const Aiming *aiming);
// Takes what the runs have shown since, and analyses the sources again if that changes them.
// Returns whether another run could see more.
bool aiming_learn(Aiming *aiming);
// Makes a lead of each candidate whose lines have run.
void aiming_add_leads(Aiming *aiming);
// Ranks the unproved findings by what the runs showed of them, and says why each is unproved.
void aiming_explain_leftovers(Aiming *aiming);
