// No preemption: the running thread goes on, or else the oldest that needs no timeout for it.
// Systematic searches finish their scripts so.
#include "runtime/explore/pickers/picker.h"

static Thread *pick(Candidates *candidates) {
    Thread *first_ready = NULL;
    for (uint32_t i = 0; i < candidates->count; i++) {
        Thread *thread = candidates->threads[i];
        if (thread == candidates->running) {
            return thread;
        }
        first_ready = !first_ready && thread->state == THREAD_RUNNABLE ? thread : first_ready;
    }
    return first_ready ? first_ready : candidates->threads[0];
}

const Picker in_order_picker = {pick};
