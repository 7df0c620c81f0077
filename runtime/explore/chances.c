#include "runtime/explore/chances.h"

#include "runtime/explore/explorer.h"
#include "runtime/explore/journal.h"
#include "runtime/sched/plan.h"

uint64_t chances_allowed(const Thread *self, WireChoice kind, uint64_t count) {
    const Orders *orders = &board->orders;
    unsigned taken = self->explored.faults[kind];
    bool is_spent = (kind == CHOICE_ALLOCATION && taken >= orders->allocations) ||
                    (kind == CHOICE_WAKE_UP && taken >= orders->wake_ups);
    return is_spent || plan_is_following() ? 1 : count;
}

static const ScriptedChoice *find_scripted(const Thread *self, WireChoice kind) {
    for (uint32_t i = 0; i < board->orders.choice_count; i++) {
        const ScriptedChoice *choice = &board->choices[i];
        if (choice->occurrence == self->chances[kind] && choice->thread == self->number &&
            choice->kind == kind) {
            return choice;
        }
    }
    return NULL;
}

// Faults are rare, so that a run gets far enough for one to matter.
static uint64_t draw(WireChoice kind, uint64_t count) {
    if (!board->orders.odds || !explorer_is_past_script() || count < 2) {
        return 0;
    }
    if (kind == CHOICE_CHOOSE || kind == CHOICE_WAITER) {
        return explorer_random() % count;
    }
    return explorer_random() % board->orders.odds ? 0 : 1 + explorer_random() % (count - 1);
}

static void note(const Thread *self, WireChoice kind, uint64_t alternative, uint64_t count,
                 uint64_t outcome) {
    journal_add((Entry){ENTRY_CHOICE, (uint8_t)kind, .thread = self->number,
                        .occurrence = self->chances[kind], .alternative = alternative,
                        .alternatives = count, .outcome = outcome});
}

uint64_t chances_pick(Thread *self, WireChoice kind, const uint32_t *outcomes, uint64_t count) {
    const ScriptedChoice *scripted = find_scripted(self, kind);
    uint64_t alternative = scripted ? scripted->alternative % count : draw(kind, count);
    uint64_t outcome = outcomes ? outcomes[alternative] : alternative;
    self->explored.faults[kind] += alternative != 0;
    if (count > 1 || kind == CHOICE_CHOOSE) {
        note(self, kind, alternative, count, outcome);
    }
    return outcome;
}

void chances_note_planned(const Thread *self, WireChoice kind, uint64_t outcome) {
    note(self, kind, 0, 1, outcome);
}
