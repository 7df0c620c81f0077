// Directed search: threads are held at the gates of an Aim until its marks have been passed in
// order. All else goes by partial order sampling.
#include "runtime/explore/pickers/picker.h"

enum {
    LONGEST_HOLD = 2000 // In turns, since a thread that is held may be the one that is awaited.
};

static unsigned stage;
static uint32_t leader; // The thread that passed the first mark.
static uint32_t turns_held;

static bool is_at_gate(const Thread *thread, unsigned gate) {
    SiteKey site = board->orders.aim.gates[gate];
    return site && site == site_key(site_find(thread->operation.pc));
}

static bool is_held(const Thread *thread) {
    const Aim *aim = &board->orders.aim;
    if (!aim->marks[0]) {
        return is_at_gate(thread, 0) || is_at_gate(thread, 1);
    }
    if (stage == 0) {
        return is_at_gate(thread, 1) && !is_at_gate(thread, 0);
    }
    return stage == 1 && thread->number == leader && is_at_gate(thread, 2);
}

static Thread *pick(Candidates *candidates) {
    uint32_t count = candidates->count;
    if (turns_held < LONGEST_HOLD && picker_hold(candidates, is_held)) {
        turns_held += candidates->count < count;
    }
    return pos_picker.pick(candidates);
}

static void observe(const Entry *operation) {
    const Aim *aim = &board->orders.aim;
    if (stage == AIM_STAGES || !aim->marks[stage] || aim->marks[stage] != operation->site ||
        (stage && (operation->thread == leader) != (stage == 2))) {
        return;
    }
    leader = stage ? leader : operation->thread;
    stage++;
}

const Picker aimed_picker = {pick, .observe = observe};
