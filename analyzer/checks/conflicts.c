#include "analyzer/checks/conflicts.h"

#include "base/bits.h"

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

static bool are_apart(Overlap *overlap, const Circumstances *left, const Circumstances *right,
                      bool is_one_place) {
    if (left->tenure == TENURE_MAKER && right->tenure == TENURE_MAKER) {
        return true;
    }
    if (left->tenure == TENURE_ARGUMENT && right->tenure == TENURE_ARGUMENT && !is_one_place &&
        have_different_arguments(overlap, left->stage.thread, right->stage.thread)) {
        return true;
    }
    return has_lent(overlap, left, right, is_one_place) ||
           has_lent(overlap, right, left, is_one_place);
}

static bool is_in(const Circumstances *left, const Circumstances *right, ThreadKind kind) {
    return left->stage.thread->kind == kind || right->stage.thread->kind == kind;
}

static bool is_doubtful(const Circumstances *side, const Circumstances *other, bool is_one_place) {
    // A handler that only raises a flag, only looks, or ends the program is following a convention.
    const Thread *thread = side->stage.thread;
    bool is_mild_handler = thread->kind == THREAD_HANDLER &&
                           (thread->entries.items[0]->outline->never_returns ||
                            ((side->is_flag || !side->writes) && other->guards->count == 0));
    bool may_have_joined =
        side->guards->count == 0 &&
        bits_has(phase_threads(side->stage.phase, PHASE_DISMISSED), other->stage.thread->index);
    bool is_last_reference =
        side->frees && other->frees && (side->handshake.awaited & other->handshake.awaited);
    return side->is_guess || is_mild_handler || may_have_joined || is_last_reference ||
           side->tenure == TENURE_TAKEN || (side->frees && !is_one_place) ||
           (side->tenure == TENURE_TICKET && other->tenure == TENURE_TICKET);
}

static bool is_direct(const AccessGroup *group) {
    const Access *access = group->accesses.items[0];
    return group->circumstances->tenure != TENURE_NONE || access->event->address->symbol->is_static;
}

// Whether the two may well be in different objects that the analysis can't tell apart.
static bool may_be_strangers(const Contexts *contexts, const Cell *cell, const AccessGroup *left,
                             const AccessGroup *right) {
    if (left->circumstances->is_diffuse || right->circumstances->is_diffuse) {
        return true;
    }
    return cell->target && contexts->object_repeats[cell->target->object->index] &&
           !(is_direct(left) && is_direct(right));
}

static Exclusion exclusion_of(Judge *judge, const Guards *left, const Guards *right,
                              bool is_one_place) {
    if (!left->count || !right->count) {
        return EXCLUSION_NONE;
    }
    uint32_t exclusion;
    uint64_t key = pair_key(left->index, right->index * 2 + is_one_place);
    if (!int_map_get(&judge->exclusions, key, &exclusion)) {
        exclusion = guards_exclude(left, right, is_one_place);
        int_map_put(judge->arena, &judge->exclusions, key, exclusion);
    }
    return exclusion;
}

Verdict conflict_judge(Judge *judge, const Cell *cell, const AccessGroup *left,
                       const AccessGroup *right) {
    Overlap *overlap = judge->overlap;
    const Contexts *contexts = judge->contexts;
    const Circumstances *first = left->circumstances;
    const Circumstances *second = right->circumstances;
    if ((!first->writes && !second->writes) || (first->is_atomic && second->is_atomic) ||
        left->start >= right->end || right->start >= left->end ||
        (cell->target && left->is_by_type && right->is_by_type) ||
        (first->is_signal_safe && second->is_signal_safe && is_in(first, second, THREAD_HANDLER))) {
        return VERDICT_SAFE;
    }
    bool is_one_place = contexts_is_unique(contexts, cell->target) &&
                        (left->is_exact || cell->target->object->kind == OBJECT_LIBRARY) &&
                        (right->is_exact || cell->target->object->kind == OBJECT_LIBRARY);
    bool is_one_object = contexts_is_unique(contexts, cell->target);
    Exclusion exclusion = exclusion_of(judge, first->guards, second->guards, is_one_place);
    if (exclusion == EXCLUSION_CERTAIN || !overlap_allows(overlap, first->stage, second->stage) ||
        are_apart(overlap, first, second, is_one_place)) {
        return VERDICT_SAFE;
    }
    if (exclusion == EXCLUSION_LIKELY || is_doubtful(first, second, is_one_object) ||
        is_doubtful(second, first, is_one_object) || (first->gates_passed & second->gates_closed) ||
        (second->gates_passed & first->gates_closed) ||
        handshake_orders(first->handshake, second->handshake, is_one_place)) {
        return VERDICT_DOUBTFUL;
    }
    bool needs_evidence = is_in(first, second, THREAD_CALLERS) || first->is_called_back ||
                          second->is_called_back || may_be_strangers(contexts, cell, left, right);
    return needs_evidence ? VERDICT_IF_GUARDED : VERDICT_LIKELY;
}
