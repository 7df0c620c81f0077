// A random walk: each candidate is as likely as any other.
#include "runtime/explore/pickers/picker.h"

static Thread *pick(Candidates *candidates) {
    return candidates->threads[explorer_random() % candidates->count];
}

const Picker walk_picker = {pick};
