#include "runtime/sched/choices.h"

#include <errno.h>

#include "runtime/record/sites.h"

static const WireStep *first_choice, *choices_end;

void choices_start(const WireStep *first, const WireStep *end) {
    first_choice = first;
    choices_end = end;
}

bool choices_take(WireChoice kind, uint64_t *value) {
    Thread *self = first_choice == choices_end ? NULL : current_thread;
    if (!self) {
        return false;
    }
    uint64_t occurrence = ++self->chances[kind];
    for (const WireStep *choice = first_choice; choice < choices_end; choice++) {
        if (choice->stop == STOP_CHOICE && choice->thread == self->name && choice->kind == kind &&
            choice->count == occurrence) {
            if (value) {
                *value = choice->sync;
            }
            return choice->sync || value;
        }
    }
    return false;
}

bool choices_fail_allocation(uintptr_t pc) {
    bool fails = first_choice != choices_end && run_is_scheduled() && sites_is_instrumented(pc) &&
                 choices_take(CHOICE_ALLOCATION, NULL);
    if (fails) {
        errno = ENOMEM;
    }
    return fails;
}
