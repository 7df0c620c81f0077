// An interleaving as a reader wants it: the steps that matter to the fault, in the user's names.
#pragma once

#include "witness/replay/names.h"

typedef Vec(const Event *) EventList;

// An event, of any kind up to EVENT_USE, in words.
Step story_step(const Namer *namer, const Event *event);
// Gives the finding the steps of `events`, and then one for each of its sides. `sides` are the
// events at which its threads stand.
void story_tell(const Namer *namer, const EventList *events, const EventList *sides,
                Finding *finding);
