#include "runtime/explore/pickers/picker.h"

bool picker_hold(Candidates *candidates, bool (*is_held)(const Thread *thread)) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        if (!is_held(candidates->threads[i])) {
            candidates->threads[count++] = candidates->threads[i];
        }
    }
    candidates->count = count ? count : candidates->count;
    return count > 0;
}
