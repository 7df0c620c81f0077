#include "analyzer/repair/proposer.h"

const Sketch *workshop_open(Workshop *workshop, const char *path) {
    FileContents text;
    vec_each(sketch, &workshop->sketches) {
        if (same_string((*sketch)->path, path)) {
            return *sketch;
        }
    }
    // The system's headers are not the user's to edit.
    if (!path || starts_with(path, "/usr/include/") || starts_with(path, "/usr/lib/") ||
        !file_read(workshop->arena, path, &text, &(Error){0})) {
        return NULL;
    }
    const Sketch *sketch = sketch_parse(workshop->arena, path, text);
    vec_push(workshop->arena, &workshop->sketches, sketch);
    return sketch;
}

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

static bool share_function(Proposer *proposer, const Finding *left, const Finding *right) {
    vec_each(one, &left->sides) {
        vec_each(other, &right->sides) {
            if (one->action == ACTION_WRITE && other->action == ACTION_WRITE && one->path.count &&
                other->path.count &&
                same_string(one->path.items[0].function, other->path.items[0].function) &&
                statement_at(proposer, &other->at)) {
                return true;
            }
        }
    }
    return false;
}

// Raced variables that one function writes get one lock, lest a reader see half of an update.
static Finding with_neighbours(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding whole = *own;
    whole.others = (SideVec){0};
    vec_append(proposer->arena, &whole.others, &own->others);
    vec_each(other, proposer->workshop->findings) {
        if (other != own && other->rule == RULE_DATA_RACE &&
            other->evidence == EVIDENCE_CONFIRMED && !other->patch &&
            !findings_share_subject(own, other) && share_function(proposer, own, other)) {
            vec_append(proposer->arena, &whole.others, &other->sides);
            vec_append(proposer->arena, &whole.others, &other->others);
        }
    }
    return whole;
}

static void propose_for_race(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding whole = with_neighbours(proposer);
    bool is_alone = whole.others.count == own->others.count;
    Habit habit = habit_of(proposer);
    propose_own_buffers(proposer);
    propose_static_mutex(proposer);
    propose_write_locks(proposer);
    propose_wider_sections(proposer);
    // The uses of the C library's buffers can't be told from the text.
    if (habit == HABIT_UNKNOWN || starts_with(own->subject, "static buffer")) {
        return;
    }
    proposer->finding = &whole;
    if (habit != HABIT_SPREAD) {
        propose_known_locks(proposer);
    }
    if (habit == HABIT_SINGLE && is_alone) {
        propose_atomic(proposer);
    }
    propose_new_mutex(proposer, habit == HABIT_SPREAD);
    if (habit == HABIT_SINGLE) {
        propose_atomic(proposer);
    }
    proposer->finding = own;
}

PatchVec repairs_propose(Workshop *workshop, const Finding *finding) {
    Proposer proposer = {workshop->arena, workshop, finding};
    switch (finding->rule) {
    case RULE_DATA_RACE:
        propose_for_race(&proposer);
        break;
    case RULE_DEADLOCK:
        propose_lock_order(&proposer);
        propose_releases(&proposer);
        break;
    case RULE_LOCK_MISUSE:
        propose_releases(&proposer);
        break;
    case RULE_LOST_WAKEUP:
        propose_wakeups(&proposer);
        break;
    default:
        propose_wakeups(&proposer);
        propose_wider_sections(&proposer);
        if (finding->cause.patterns.count && finding->cause.rule == RULE_ATOMICITY_VIOLATION) {
            propose_new_mutex(&proposer, true);
        }
    }
    return proposer.patches;
}
