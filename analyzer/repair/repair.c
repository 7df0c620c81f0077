#include "analyzer/repair/proposer.h"

static bool same_edits(const EditVec *left, const EditVec *right) {
    bool is_same = left->count == right->count;
    for (uint32_t i = 0; is_same && i < left->count; i++) {
        is_same = location_compare(&left->items[i].at, &right->items[i].at) == 0 &&
                  same_string(left->items[i].text, right->items[i].text);
    }
    return is_same;
}

void propose(Proposer *proposer, const EditVec *edits, const char *title) {
    bool is_new = edits->count > 0;
    for (uint32_t i = 1; i < edits->count; i++) {
        is_new &= !edits_collide(&(EditVec){edits->items, i}, &(EditVec){edits->items + i, 1});
    }
    vec_each(patch, &proposer->patches) {
        is_new &= !same_edits(&patch->edits, edits);
    }
    if (is_new) {
        vec_push(proposer->arena, &proposer->patches, (Patch){title, *edits});
    }
}

static void propose_guards(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Habit habit = habit_of(proposer);
    Finding uses = habit == HABIT_COMPOUND ? with_whole_functions(proposer) : *own;
    // The uses of the C library's buffers can't be told from the text.
    if (habit == HABIT_UNKNOWN || starts_with(own->subject, "static ")) {
        return;
    }
    proposer->finding = &uses;
    Finding whole = with_neighbours(proposer);
    bool is_alone = whole.others.count == uses.others.count;
    proposer->finding = &whole;
    if (habit != HABIT_SPREAD) {
        propose_known_locks(proposer, habit == HABIT_FAREWELL);
    }
    if (habit == HABIT_SINGLE && is_alone) {
        propose_atomic(proposer);
    }
    if (habit != HABIT_FAREWELL) {
        propose_new_mutex(proposer, habit == HABIT_SPREAD);
    }
    if (habit == HABIT_SINGLE) {
        propose_atomic(proposer);
        propose_known_locks(proposer, true);
    }
    proposer->finding = own;
}

static void propose_race_guards(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding reached = with_known_locks(proposer);
    Finding all_uses = with_unreached_uses(proposer);
    proposer->finding = &all_uses;
    propose_write_locks(proposer);
    propose_wider_sections(proposer);
    propose_guards(proposer);
    proposer->finding = &reached;
    propose_guards(proposer);
    proposer->finding = own;
}

static void propose_for_cause(Proposer *proposer) {
    switch (proposer->finding->rule) {
    case RULE_DATA_RACE:
        propose_own_buffers(proposer);
        propose_static_mutex(proposer);
        propose_blocking_locks(proposer);
        propose_own_argument(proposer);
        propose_earlier_set_up(proposer);
        propose_earlier_joins(proposer);
        break;
    case RULE_DEADLOCK:
        propose_lock_order(proposer);
        propose_releases(proposer);
        propose_wakeups(proposer);
        break;
    case RULE_LOCK_MISUSE:
        propose_releases(proposer);
        propose_blocking_locks(proposer);
        propose_single_release(proposer);
        break;
    case RULE_LOST_WAKEUP:
        propose_wakeups(proposer);
        break;
    default:
        propose_wakeups(proposer);
        propose_earlier_joins(proposer);
    }
}

PatchVec repairs_propose(Workshop *workshop, const Finding *finding, Round round) {
    Proposer proposer = {workshop->arena, workshop, finding};
    if (round == ROUND_CAUSES) {
        propose_for_cause(&proposer);
    } else if (finding->rule == RULE_DATA_RACE) {
        propose_race_guards(&proposer);
    } else if (finding->rule != RULE_DEADLOCK && finding->rule != RULE_LOCK_MISUSE &&
               finding->rule != RULE_LOST_WAKEUP) {
        propose_wider_sections(&proposer);
        if (finding->cause.patterns.count && finding->cause.rule == RULE_ATOMICITY_VIOLATION) {
            propose_new_mutex(&proposer, true);
        }
    }
    return proposer.patches;
}
