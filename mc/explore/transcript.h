// A journal in the terms of the rest of heddle: as a trace, and as a launch that repeats it.
#pragma once

#include "base/map.h"
#include "mc/explore/journal.h"

// The lines of the sites that have been asked about, in one table that every transcript shares.
typedef struct {
    Arena *arena;
    Launcher *launcher;
    Trace trace; // Only its modules and sites.
    IntMap numbers;
} Atlas;

// Takes in the modules that the board names.
void atlas_learn_modules(Atlas *atlas, const Board *board);
// The site's number in a transcript. A transcript that was made before may lack it.
uint32_t atlas_site(Atlas *atlas, SiteKey site);
Location atlas_location(Atlas *atlas, SiteKey site);
// An operation as a trace would have it.
Event atlas_event(Atlas *atlas, const Entry *entry);

// It has one event for each entry before `end`, though some stand for nothing.
Trace transcribe(Arena *arena, Atlas *atlas, const Journal *journal, uint32_t end);
ChoiceVec transcribe_choices(Arena *arena, const Trace *transcript, const Journal *journal);
// What runs a new process up to the fault. That is of a race or a lock misuse if entry `end` - 1
// is, and else the one that ended the run, if any.
Launch transcribe_launch(Arena *arena, Atlas *atlas, const Journal *journal, uint32_t end);
