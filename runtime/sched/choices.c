#include "runtime/sched/choices.h"

#include <errno.h>

#include "runtime/explore/chances.h"
#include "runtime/record/sites.h"

static const WireStep *first_choice, *choices_end;

void choices_start(const WireStep *first, const WireStep *end) {
    first_choice = first;
    choices_end = end;
}

static bool are_made(void) {
    return first_choice != choices_end || run.is_explored;
}

static const WireStep *find_planned(const Thread *self, WireChoice kind) {
    for (const WireStep *choice = first_choice; choice < choices_end; choice++) {
        if (choice->stop == STOP_CHOICE && choice->thread == self->name && choice->kind == kind &&
            choice->count == self->chances[kind]) {
            return choice;
        }
    }
    return NULL;
}

bool choices_take(WireChoice kind, const uint32_t *outcomes, uint64_t count, uint64_t *outcome) {
    Thread *self = are_made() ? current_thread : NULL;
    if (!self) {
        return false;
    }
    self->chances[kind]++;
    const WireStep *planned = find_planned(self, kind);
    if (!planned && !(run.is_explored && count)) {
        return false;
    }
    *outcome = planned ? planned->sync : 0;
    Thread *entered = run.is_explored ? run_enter() : NULL;
    if (!planned) {
        *outcome = chances_pick(self, kind, outcomes, chances_allowed(self, kind, count));
    } else if (run.is_explored) {
        chances_note_planned(self, kind, *outcome);
    }
    if (entered) {
        run_leave(entered);
    }
    return true;
}

bool choices_take_fault(WireChoice kind) {
    uint64_t happens = 0;
    choices_take(kind, NULL, 2, &happens);
    return happens;
}

bool choices_fail_allocation(uintptr_t pc) {
    bool fails = are_made() && run_is_scheduled() && sites_is_instrumented(pc) &&
                 choices_take_fault(CHOICE_ALLOCATION);
    if (fails) {
        errno = ENOMEM;
    }
    return fails;
}
