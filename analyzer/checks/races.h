// What the rule `data-race` finds, on its way to becoming findings.
#pragma once

#include "analyzer/checks/survey.h"

typedef struct {
    const Cell *cell;
    const AccessGroup *culprit, *victim; // The culprit is the one to repair.
    Discipline discipline;
    Confidence confidence;
    int rank; // Higher for the likelier and more harmful; at least 1.
} Race;

typedef struct {
    const AccessGroup *group;
    Confidence confidence;
} Party;

// The races on one variable or field.
typedef struct Cause {
    const char *subject;
    uint32_t number;
    Race best;
    Vec(Party) parties;
    struct Cause *next, *last; // Those that are reported along with it.
    bool is_follower;
} Cause;

typedef Vec(Cause) CauseVec;

// Sorts the causes, the likeliest first, and has each follow the first that one repair would serve
// too.
void race_kin_join(Arena *arena, CauseVec *causes);
// Adds the finding of a cause that follows no other.
void race_report(Survey *survey, const Cause *leader);
