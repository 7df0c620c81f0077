// post* and pre* by saturation, after Esparza, Hansel, Rossmanith and Schwoon: transitions are
// added to an automaton until it accepts all that can follow its configurations, or lead to them.
#pragma once

#include "mc/pushdown/pushdown.h"

// How a transition's weight grew.
typedef struct {
    uint64_t time;
    Weight added, total;
    Extension extension;
    uint32_t sources[2]; // The transitions of its `first` and `second`.
} Gain;

typedef Vec(Gain) GainVec;

// A state that post* adds for the frames that one symbol begins.
typedef struct {
    uint32_t state, symbol;
} Entry;

// It starts as zero but for the first four, and must be closed.
typedef struct {
    Arena *arena;
    const Pushdown *pushdown;
    const Weights *weights;
    bool keeps_history; // Which paths need.

    Automaton automaton;
    Vec(Entry) entries;
    Vec(GainVec) history; // For each transition.
    uint64_t time;
    IntMap transition_of, entry_of;
    Vec(Weight) pending;
    Vec(IndexVec) leaving, emptied; // For each state: its transitions, and the empty ones into it.
    Vec(uint64_t) heap;             // Ranks and transitions.
} Saturation;

void saturate_post(Saturation *saturation, const Automaton *start);
// Only for weights that ignore the direction, as the plain ones do.
void saturate_pre(Saturation *saturation, const Automaton *start);
void saturation_close(Saturation *saturation);
// UINT32_MAX if it is not there.
uint32_t saturation_find(const Saturation *saturation, const Transition *transition);
