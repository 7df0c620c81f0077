#include <string.h>

#include "analyzer/repair/proposer.h"
#include "base/path.h"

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

void workshop_open_all(Workshop *workshop) {
    Arena *arena = workshop->arena;
    vec_each(unit, &workshop->units) {
        workshop_open(workshop, *unit);
    }
    for (uint32_t i = 0; i < workshop->sketches.count; i++) {
        const Sketch *sketch = workshop->sketches.items[i];
        ShapeVec includes = shape_find(sketch->root, "preproc_include");
        vec_each(include, &includes) {
            const char *name = shape_text(shape_field(*include, "path"));
            if (name[0] == '"') {
                name = arena_strndup(arena, name + 1, strcspn(name + 1, "\""));
                name = path_join(arena, path_directory(arena, sketch->path), name);
                workshop_open(workshop, path_resolve(arena, name));
            }
        }
    }
}

ShapeVec shared_declarators(Proposer *proposer) {
    const char *subject = proposer->finding->subject;
    const char *name = arena_strndup(proposer->arena, subject, strcspn(subject, "["));
    ShapeVec declarators = {0};
    vec_each(sketch, &proposer->workshop->sketches) {
        const Shape *declarator = global_named(*sketch, name);
        if (declarator && !starts_with(shape_text(declarator->parent), "static")) {
            vec_push(proposer->arena, &declarators, declarator);
        }
    }
    return declarators;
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

static void add_places(Arena *arena, Finding *whole, const Finding *other) {
    vec_append(arena, &whole->others, &other->sides);
    vec_append(arena, &whole->others, &other->others);
}

static Finding with_unreached_uses(Proposer *proposer) {
    Finding whole = *proposer->finding;
    whole.others = (SideVec){0};
    vec_append(proposer->arena, &whole.others, &proposer->finding->others);
    vec_each(candidate, proposer->workshop->candidates) {
        if (candidate->confidence > CONFIDENCE_LOW && findings_share_subject(candidate, &whole)) {
            add_places(proposer->arena, &whole, candidate);
        }
    }
    return whole;
}

// Raced variables that one function writes get one lock, lest a reader see half of an update.
static Finding with_neighbours(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding whole = *own;
    whole.others = (SideVec){0};
    vec_append(proposer->arena, &whole.others, &own->others);
    vec_each(other, proposer->workshop->findings) {
        if (other->rule == RULE_DATA_RACE && other->evidence == EVIDENCE_CONFIRMED &&
            !other->patch && !findings_share_subject(own, other) &&
            share_function(proposer, own, other)) {
            add_places(proposer->arena, &whole, other);
        }
    }
    return whole;
}

static void propose_guards(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding whole = with_neighbours(proposer);
    bool is_alone = whole.others.count == own->others.count;
    Habit habit = habit_of(proposer);
    // The uses of the C library's buffers can't be told from the text.
    if (habit == HABIT_UNKNOWN || starts_with(own->subject, "static ")) {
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

static void propose_race_guards(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding all_uses = with_unreached_uses(proposer);
    proposer->finding = &all_uses;
    propose_write_locks(proposer);
    propose_wider_sections(proposer);
    propose_guards(proposer);
    proposer->finding = own;
    propose_guards(proposer);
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
