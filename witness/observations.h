// What all the runs of a job have shown of the source's lines.
#pragma once

#include "base/map.h"
#include "core/feedback.h"
#include "witness/detect/detector.h"

// In rising order of danger.
typedef enum {
    CONTACT_NONE,
    CONTACT_GUARDED,   // Two threads touched one address there, always under a common lock.
    CONTACT_UNGUARDED, // Not always.
    CONTACT_FLAGGED,   // And the detector saw nothing else to order them.
} Contact;

// It starts as zero but for its arena.
typedef struct {
    Arena *arena;
    IntMap reached, contacts, known_calls, known_refinements; // By hashes of lines.
    PointerCallVec calls;                                     // Through a pointer or not.
    LocationVec refined_lines;                                // See NOTE_REFINED.
} Observations;

// `detector` may be NULL.
void observations_take(Observations *observations, const Trace *trace, const Detector *detector);
void observations_reach(Observations *observations, const Location *line);
// The first of the range's lines on which a run did something, or an unknown location.
Location observations_reached_line(const Observations *observations, const Location *at);
// At two lines, in either order.
Contact observations_contact(const Observations *observations, const Location *first,
                             const Location *second);
