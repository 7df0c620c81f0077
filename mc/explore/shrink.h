// Making a failing run simple: the same fault, with as few preemptions and chosen faults as can be
// found.
#pragma once

#include "mc/explore/crew.h"

// A run, and the lesson in it that is a fault.
typedef struct {
    Journal journal;
    Lesson lesson;
} Sighting;

// The lesson of the journal that has this key. Returns whether there is one.
bool sighting_find(const Journal *journal, uint64_t key, Lesson *lesson);
bool sighting_fails_allocation(const Sighting *sighting);
// The orders under which the sighting's script leads to it again.
Orders sighting_orders(const Sighting *sighting);
// How many of `wanted` further runs like this one are worth their cost.
unsigned sighting_affords(const Sighting *sighting, unsigned wanted);

Sighting shrink(Crew *crew, Arena *arena, Sighting sighting);
