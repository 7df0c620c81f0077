#include "analyzer/checks/conflicts.h"

#include "analyzer/checks/elections.h"
#include "analyzer/checks/lazy_set_up.h"
#include "analyzer/checks/raised_flags.h"
#include "base/bits.h"

enum {
    LONGEST_ROW = 1024
};

static const Pointers *argument_of(const Thread *thread) {
    const Context *entry = thread->entries.items[0];
    return entry->outline->parameters.count ? entry->arguments[0].pointers : NULL;
}

// Whether two threads that each use only what their argument selects stay apart.
static bool have_different_arguments(const Overlap *overlap, const Thread *left,
                                     const Thread *right) {
    bool are_own =
        overlap_has_own_argument(overlap, left) && overlap_has_own_argument(overlap, right);
    if (left == right) {
        return are_own;
    }
    const Context *first = left->entries.items[0];
    const Context *second = right->entries.items[0];
    if (first->outline != second->outline || !argument_of(left) || !argument_of(right)) {
        return false;
    }
    bool is_same_site = left->spawn.event == right->spawn.event;
    return (are_own && is_same_site) ||
           (first != second && !pointers_overlap(argument_of(left), argument_of(right)));
}

// Whether `parent` uses what it lent to a thread only before it starts or after it is joined.
static bool has_lent(Overlap *overlap, const Circumstances *parent, const Circumstances *child,
                     bool is_one_place) {
    const Thread *thread = child->stage.thread;
    if (parent->tenure == TENURE_MAKER && !is_one_place &&
        overlap_is_idle_child(overlap, parent->stage, thread)) {
        return true;
    }
    return child->tenure == TENURE_ARGUMENT && overlap_has_own_argument(overlap, thread) &&
           !is_one_place &&
           bits_has(phase_threads(parent->stage.phase, PHASE_TOUCHED), thread->index);
}

// Locking one's own object to touch another's shows that the other is not one's own.
static bool reaches_across(const Circumstances *side, const Circumstances *other) {
    return side->guards->count == 1 && side->guards->items[0].bond == BOND_MISMATCHED &&
           other->guards->count;
}

static bool are_apart(const Overlap *overlap, const Circumstances *left, const Circumstances *right,
                      bool is_one_place) {
    bool are_neighbours =
        left->shift != right->shift && left->shift != NO_SHIFT && right->shift != NO_SHIFT;
    if (left->tenure != right->tenure || are_neighbours) {
        return false;
    }
    return left->tenure == TENURE_MAKER ||
           (left->tenure == TENURE_ARGUMENT && !is_one_place && !reaches_across(left, right) &&
            !reaches_across(right, left) &&
            have_different_arguments(overlap, left->stage.thread, right->stage.thread));
}

static bool is_in(const Circumstances *left, const Circumstances *right, ThreadKind kind) {
    return left->stage.thread->kind == kind || right->stage.thread->kind == kind;
}

// Having called `pthread_once` is not holding a lock.
static bool is_bare(const Circumstances *side) {
    for (uint32_t i = 0; i < side->guards->count; i++) {
        if (side->guards->items[i].hold.kind != LOCK_ONCE) {
            return false;
        }
    }
    return true;
}

static bool is_doubtful(const Circumstances *side, const Circumstances *other, bool is_one_place) {
    // A handler that only raises a flag, only looks, or ends the program is following a convention.
    const Thread *thread = side->stage.thread;
    bool is_mild_handler = thread->kind == THREAD_HANDLER &&
                           (thread->entries.items[0]->outline->never_returns || other->is_masked ||
                            ((side->is_flag || !side->writes) && is_bare(other)));
    bool may_have_joined =
        is_bare(side) &&
        bits_has(phase_threads(side->stage.phase, PHASE_DISMISSED), other->stage.thread->index);
    bool is_last_reference =
        side->is_counted ||
        (side->frees && other->frees && (side->handshake.awaited & other->handshake.awaited));
    // Taking an object from a queue does not help if its maker goes on writing to it.
    bool is_still_used = is_one_place && other->tenure == TENURE_MAKER && other->writes &&
                         !other->frees && is_bare(other) && !other->handshake.awaited;
    return side->is_guess || (side->is_fatal && is_bare(side)) || is_mild_handler ||
           may_have_joined || is_last_reference ||
           (side->tenure == TENURE_TAKEN && !is_still_used) ||
           (side->frees && (!is_one_place || side->is_anonymous || side->is_shutdown)) ||
           (side->tenure == TENURE_TICKET && other->tenure == TENURE_TICKET);
}

// What the main thread sets up once is not yet wanted by a thread that waits for outside events, or
// by one that only such a thread can have started. What it sets up on first use comes before the
// threads that use it.
static bool is_set_up_for(const Overlap *overlap, const Circumstances *side,
                          const Circumstances *other) {
    const Thread *thread = other->stage.thread;
    if (side->is_first_use && !side->is_event_driven && side->stage.thread->kind == THREAD_MAIN) {
        return true;
    }
    return side->is_start_up &&
           (other->is_event_driven ||
            (!bits_has(phase_threads(side->stage.phase, PHASE_STARTED), thread->index) &&
             overlap_is_started_on_demand(overlap, thread)));
}

static bool is_far_fetched(const Circumstances *side) {
    return side->stage.thread->kind == THREAD_CALLERS || side->is_called_back || side->is_diffuse;
}

static bool is_vague(const Circumstances *side) {
    return is_far_fetched(side) || side->is_anonymous;
}

// Whether one side looks up in a container what the other has made, is given, or looks up there
// too. An object that changes hands may have left the container, unless the lookup's own lock says
// not.
static bool meet_in_container(const Cell *cell, const Circumstances *side,
                              const Circumstances *other) {
    // What a thread is given, it may well find again for itself.
    bool may_be_own = other->tenure == TENURE_ARGUMENT &&
                      other->stage.thread == side->stage.thread && !side->is_scanned;
    if (!side->found_in || !cell->field || may_be_own ||
        (other->is_anonymous && other->found_in != side->found_in)) {
        return false;
    }
    return !cell->changes_hands ||
           (other->tenure == TENURE_ARGUMENT && !is_bare(side) && is_bare(other) && other->writes);
}

// One thread goes on using an object that it has queued, when another may already have taken it.
static bool meet_in_queue(const Circumstances *maker, const Circumstances *worker) {
    return maker->is_handed_on && is_bare(maker) && !maker->frees &&
           worker->tenure == TENURE_TAKEN && !worker->is_counted && !worker->is_guess &&
           !is_far_fetched(maker) && !is_far_fetched(worker);
}

// Whether the two may well be in different objects, or at different times, for all that is known.
static bool needs_evidence(const Cell *cell, const Circumstances *side,
                           const Circumstances *other) {
    const Thread *thread = other->stage.thread;
    // Loops that share a callback seldom run the same parts of it.
    bool are_callbacks =
        side->callback && side->callback == other->callback && side->stage.thread != thread;
    // A server's helpers wait for work, which comes only once it has started up.
    bool is_before_work = side->is_serving && side->is_start_up && !side->is_shutdown &&
                          thread->kind == THREAD_SPAWNED &&
                          outline_has_role(thread->entries.items[0]->outline, ROLE_CONDITION_WAIT);
    return is_far_fetched(side) || (side->is_anonymous && !meet_in_container(cell, side, other)) ||
           are_callbacks || is_before_work;
}

// A library that starts a thread for each object of its callers' keeps those threads apart.
static bool serve_different_callers(const Overlap *overlap, const Cell *cell, const Thread *left,
                                    const Thread *right) {
    const Thread *parent = overlap_parent(overlap, left);
    return left == right && parent && parent->kind == THREAD_CALLERS &&
           overlap_has_own_argument(overlap, left) && !cell->target &&
           !event_loop(left->spawn.context->outline, left->spawn.event);
}

static Exclusion exclusion_of(Judge *judge, const Guards *left, const Guards *right,
                              bool is_one_place) {
    if (!left->count || !right->count) {
        return EXCLUSION_NONE;
    }
    uint32_t lower = left->index < right->index ? left->index : right->index;
    uint32_t higher = left->index < right->index ? right->index : left->index;
    if (lower >= LONGEST_ROW) {
        return guards_exclude(left, right, is_one_place);
    }
    KnownExclusion **row = &judge->exclusions[higher];
    if (!*row) {
        *row = arena_array(judge->arena, KnownExclusion,
                           higher < LONGEST_ROW ? higher + 1 : LONGEST_ROW);
    }
    uint8_t *known = &(*row)[lower][is_one_place];
    if (!*known) {
        *known = 1 + guards_exclude(left, right, is_one_place);
    }
    return *known - 1;
}

static bool are_in_one_place(const Judge *judge, const Cell *cell, const AccessGroup *left,
                             const AccessGroup *right) {
    return contexts_is_unique(judge->contexts, cell->target) &&
           ((left->is_exact && right->is_exact) ||
            (left->has_start && right->has_start && left->start == right->start) ||
            cell->target->object->kind == OBJECT_LIBRARY);
}

static bool can_conflict(const Cell *cell, const AccessGroup *left, const AccessGroup *right) {
    const Circumstances *first = left->circumstances;
    const Circumstances *second = right->circumstances;
    return (first->writes || second->writes) && !(first->is_atomic && second->is_atomic) &&
           left->start < right->end && right->start < left->end &&
           !(cell->target && left->is_by_type && right->is_by_type) &&
           !(first->is_signal_safe && second->is_signal_safe &&
             is_in(first, second, THREAD_HANDLER));
}

static bool is_kept_out(Overlap *overlap, const Circumstances *side, const Circumstances *other,
                        bool is_one_place) {
    return (side->loans_borrowed & other->loans_excluded) ||
           has_lent(overlap, side, other, is_one_place);
}

static bool follows_idiom(const Overlap *overlap, const Circumstances *side,
                          const Circumstances *other, bool is_one_object, bool is_one_place) {
    return is_doubtful(side, other, is_one_object) || is_set_up_for(overlap, side, other) ||
           (side->gates_passed & other->gates_closed) ||
           (side->takes_part && other->tenure == TENURE_ARGUMENT && !is_one_place);
}

static bool comes_first(Judge *judge, const AccessGroup *first, const AccessGroup *second) {
    return is_set_up_lazily(judge, first, second) || is_announced_by_flag(judge, first, second);
}

Judge judge_create(Arena *arena, const Analysis *analysis) {
    return (Judge){arena,
                   analysis->overlap,
                   analysis->contexts,
                   analysis->outlines,
                   analysis->visits.locksets,
                   arena_array(arena, KnownExclusion *, analysis->accesses->guards_count)};
}

Verdict conflict_ceiling(const Judge *judge, const Cell *cell, const AccessGroup *group) {
    const Circumstances *side = group->circumstances;
    bool is_one_object = contexts_is_unique(judge->contexts, cell->target);
    if (cell->is_used_after_hand_off && !side->is_guess && !is_far_fetched(side)) {
        return VERDICT_LIKELY;
    }
    if (side->is_guess || side->is_counted || (is_vague(side) && side->is_life_cycle) ||
        (!is_one_object && (side->frees || side->tenure == TENURE_TAKEN))) {
        return VERDICT_DOUBTFUL;
    }
    return is_far_fetched(side) || (side->is_anonymous && !side->found_in) ? VERDICT_IF_GUARDED
                                                                           : VERDICT_LIKELY;
}

Verdict conflict_judge(Judge *judge, const Cell *cell, const AccessGroup *left,
                       const AccessGroup *right) {
    Overlap *overlap = judge->overlap;
    const Circumstances *first = left->circumstances;
    const Circumstances *second = right->circumstances;
    if (!can_conflict(cell, left, right)) {
        return VERDICT_SAFE;
    }
    bool is_one_object = contexts_is_unique(judge->contexts, cell->target);
    bool is_one_place = are_in_one_place(judge, cell, left, right);
    Exclusion exclusion = exclusion_of(judge, first->guards, second->guards, is_one_place);
    if (exclusion == EXCLUSION_CERTAIN || !overlap_allows(overlap, first->stage, second->stage) ||
        are_apart(overlap, first, second, is_one_place) ||
        is_kept_out(overlap, first, second, is_one_place) ||
        is_kept_out(overlap, second, first, is_one_place)) {
        return VERDICT_SAFE;
    }
    if (meet_in_queue(first, second) || meet_in_queue(second, first)) {
        return VERDICT_LIKELY;
    }
    if (exclusion == EXCLUSION_LIKELY ||
        follows_idiom(overlap, first, second, is_one_object, is_one_place) ||
        follows_idiom(overlap, second, first, is_one_object, is_one_place) ||
        handshake_orders(first->handshake, second->handshake, is_one_place,
                         first->stage.thread == second->stage.thread)) {
        return VERDICT_DOUBTFUL;
    }
    if (serve_different_callers(overlap, cell, first->stage.thread, second->stage.thread) ||
        have_one_winner(judge, left, right) || comes_first(judge, left, right) ||
        comes_first(judge, right, left)) {
        return VERDICT_DOUBTFUL;
    }
    if (!needs_evidence(cell, first, second) && !needs_evidence(cell, second, first)) {
        return VERDICT_LIKELY;
    }
    return first->is_life_cycle || second->is_life_cycle ? VERDICT_DOUBTFUL : VERDICT_IF_GUARDED;
}

bool conflict_may_be_excluded(Judge *judge, const Cell *cell, const AccessGroup *left,
                              const AccessGroup *right) {
    const Circumstances *first = left->circumstances;
    const Circumstances *second = right->circumstances;
    return !first->is_handed_on && !second->is_handed_on &&
           exclusion_of(judge, first->guards, second->guards,
                        are_in_one_place(judge, cell, left, right)) != EXCLUSION_NONE;
}
