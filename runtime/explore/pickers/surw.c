// SURW, after Zhao, Wolff, Mathur and Roychoudhury. The operations at the sites in focus are
// interleaved uniformly: the thread to do the next is drawn by how many each has left, and the
// others wait for it. All other operations go by partial order sampling.
#include "runtime/explore/pickers/picker.h"

static uint64_t left[BOARD_WEIGHTS];
static const Weight *intended; // NULL once the counts have run out.

static bool is_in_focus(const Thread *thread) {
    unsigned kind = thread->operation.kind;
    SiteKey site = kind == EVENT_UNLOCK ? 0 : site_key(site_find(thread->operation.pc));
    for (uint32_t i = 0; site && i < board->orders.focus_count; i++) {
        if (board->orders.focus[i] == site) {
            return true;
        }
    }
    return false;
}

static uint64_t *left_for(const Thread *thread) {
    for (uint32_t i = 0; i < board->orders.weight_count; i++) {
        if (board->weights[i].thread == thread->name) {
            return &left[i];
        }
    }
    return NULL;
}

static void intend_next(void) {
    uint64_t total = 0;
    intended = NULL;
    for (uint32_t i = 0; i < board->orders.weight_count; i++) {
        total += left[i];
        intended = left[i] && explorer_random() % total < left[i] ? &board->weights[i] : intended;
    }
}

static void start(void) {
    for (uint32_t i = 0; i < board->orders.weight_count; i++) {
        left[i] = board->weights[i].count;
    }
    intend_next();
}

static bool is_held(const Thread *thread) {
    return intended && intended->thread != thread->name && is_in_focus(thread);
}

// The intended thread can't get there, so one of those that wait goes instead.
static Thread *draw_among(const Candidates *candidates) {
    Thread *chosen = NULL;
    uint64_t total = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        const uint64_t *count = left_for(candidates->threads[i]);
        uint64_t weight = count && *count ? *count : 1;
        total += weight;
        chosen = explorer_random() % total < weight ? candidates->threads[i] : chosen;
    }
    return chosen;
}

static Thread *pick(Candidates *candidates) {
    Thread *chosen =
        picker_hold(candidates, is_held) ? pos_picker.pick(candidates) : draw_among(candidates);
    if (intended && is_in_focus(chosen)) {
        uint64_t *count = left_for(chosen);
        if (count && *count) {
            --*count;
        }
        intend_next();
    }
    return chosen;
}

const Picker surw_picker = {pick, start};
