// The accesses to the variables that the user watches, by thread.
#pragma once

#include "mc/explore/knowledge.h"
#include "witness/prover.h"

typedef struct {
    StringVec variables;
    Interner keys; // Thread, site and kind.
    Vec(struct Watched) rows;
    IntMap is_watched; // By site and address.
    uint64_t runs;
} Lookout;

// Whether the entry, of the namer's transcript, is an access to one of the variables.
bool lookout_watches(Lookout *lookout, const Namer *namer, Arena *arena, const Journal *journal,
                     uint32_t index);
// Counts those after the stem, and makes their sites points. The namer has the run's transcript.
void lookout_take(Lookout *lookout, const Namer *namer, Knowledge *knowledge,
                  const Journal *journal);
// Adds a note for each.
void lookout_report(const Lookout *lookout, Report *report);
