// The sentence that heads a livelock or a starvation, whichever engine found it.
#pragma once

#include "core/finding.h"

// Sets the subject and message from the rule and the sides. Those of a starvation are the thread
// that starves, and then one that goes on.
void finding_word_cycle(Arena *arena, Finding *finding);
