// Suspects: sets of source lines at which threads might stand at once, to race, to deadlock, or
// to go on in a harmful order.
//
// These are what the cheap tests leave: order that is already known, and locks held in common.
#pragma once

#include "witness/predict/model.h"

enum {
    MOST_TARGETS = 8, // Threads in one cycle of locks.
    MOST_GOALS = 8,
};

// Nodes of different threads, which are all to be next.
typedef struct {
    uint32_t targets[MOST_TARGETS];
    uint32_t count;
    // For harm: the access that suffers, the other thread's write or free, and for a split the
    // access before the victim, else NONE. The first target is in the victim's thread.
    uint32_t victim, rival, opener;
} Goal;

typedef struct {
    Rule rule;
    // The first few times that the lines came up, and then ever rarer ones.
    Goal goals[MOST_GOALS];
    uint32_t goal_count;
    uint64_t sightings;
    bool is_closed; // The closure of the first goal is a witness.
} Suspect;

typedef struct {
    Arena *arena;
    const Model *model;
    Vec(Suspect) list; // In the order of their first sighting.
    Interner by_lines;
    Tally variant_counts;
    IntMap variants;
    uint32_t *site_lines; // For each site, a number that it shares with the rest of its line.
    bool is_cut_short;    // The search for cycles ran out of its budget.
} Suspects;

// Races and deadlocks.
Suspects suspects_find(Arena *arena, const Model *model);
void suspects_add_harms(Suspects *suspects);

static inline bool rule_is_harm(Rule rule) {
    return rule != RULE_DATA_RACE && rule != RULE_DEADLOCK;
}

// For the searches.
Suspect *suspects_add(Suspects *suspects, Rule rule, const Goal *goal);
// The goal is known to have a witness.
void suspect_prefer(Suspect *suspect, const Goal *goal);
void suspects_add_races(Suspects *suspects);
void suspects_add_cycles(Suspects *suspects);
