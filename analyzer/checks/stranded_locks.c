#include "analyzer/checks/stranded_locks.h"

#include "base/bits.h"

enum {
    DEEPEST_ANCESTOR = 8
};

// A thread starts with the mask of its parent.
static bool may_mask_signals(const Survey *survey, const Thread *thread) {
    const uint64_t *maskers = survey->analysis->lock_order->maskers;
    for (int depth = 0; thread && depth < DEEPEST_ANCESTOR; depth++) {
        if (bits_has(maskers, thread->index)) {
            return true;
        }
        if (thread->kind != THREAD_SPAWNED) {
            return false;
        }
        thread = overlap_parent(survey->analysis->overlap, thread);
    }
    return survey->analysis->lock_order->masks_signals;
}

static void check_handler(Survey *survey, const LockNode *node, const Nesting *handler) {
    const Moment *moment = &handler->moment;
    if (event_has_trait(moment->event, TRAIT_MAY_FAIL) ||
        locksets_may_be_recursive(survey->locksets,
                                  (Point){moment->visit->context, moment->event})) {
        return;
    }
    vec_each(other, &node->acquisitions) {
        if (!overlap_allows(survey->analysis->overlap, moment_stage(moment),
                            moment_stage(&other->moment))) {
            continue;
        }
        Arena *arena = survey->report->arena;
        bool is_doubtful = may_mask_signals(survey, other->moment.visit->thread) ||
                           !node->is_unique || moment->visit->is_guess;
        Finding finding = {RULE_DEADLOCK,
                           .confidence = is_doubtful ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM,
                           .subject = node->subject};
        vec_push(arena, &finding.sides, side_of_nesting(survey, handler));
        vec_push(arena, &finding.others, side_of_nesting(survey, other));
        Side entry = finding.sides.items[0];
        if (entry.path.count > 1) {
            // The repair belongs in the handler, however deep below it the lock is taken.
            entry.at = vec_last(&entry.path).at;
            entry.path = (FrameVec){0};
            vec_push(arena, &finding.others, entry);
        }
        finding.message = arena_printf(
            arena, "the signal handler `%s` locks `%s`, which `%s` may hold when it is interrupted",
            finding.sides.items[0].thread, finding.sides.items[0].object,
            finding.others.items[0].thread);
        survey_add(survey, finding);
        if (!is_doubtful) {
            return;
        }
    }
}

static const Hold *find_abandoned(const Survey *survey, const LockNode *node,
                                  const Thread *thread) {
    const Holdings *held = locksets_on_return(survey->locksets, thread->entries.items[0]);
    for (uint32_t i = 0; held && i < held->count; i++) {
        const Hold *hold = &held->items[i];
        if (!hold->is_release && !hold->is_shared &&
            pointers_exact(hold->targets) == node->target) {
            return hold;
        }
    }
    return NULL;
}

// A thread that ends with a lock blocks all who want it later.
static void check_ending(Survey *survey, const LockNode *node, const Nesting *taker) {
    const Thread *thread = taker->moment.visit->thread;
    const Hold *hold = find_abandoned(survey, node, thread);
    for (uint32_t i = 0; hold && i < node->acquisitions.count; i++) {
        const Nesting *waiter = &node->acquisitions.items[i];
        bool is_later = bits_has(phase_threads(waiter->moment.phase, PHASE_STARTED), thread->index);
        if (event_has_trait(waiter->moment.event, TRAIT_MAY_FAIL) ||
            !(is_later || overlap_allows(survey->analysis->overlap, moment_stage(&taker->moment),
                                         moment_stage(&waiter->moment)))) {
            continue;
        }
        Arena *arena = survey->report->arena;
        // If the waiter may well come first, what is sure is only the leak, which is `lock-misuse`.
        bool is_after =
            bits_has(phase_threads(waiter->moment.phase, PHASE_JOINED), thread->index) ||
            bits_has(phase_threads(waiter->moment.phase, PHASE_DRAINED), thread->index);
        Finding finding = {RULE_DEADLOCK,
                           .confidence =
                               hold->is_certain && is_after ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW,
                           .subject = node->subject};
        Side ended = side_in_full(arena, &taker->moment, ACTION_END, NULL);
        vec_push(arena, &ended.held, (HeldLock){arena_strdup(arena, node->name), ended.at});
        vec_push(arena, &finding.sides, side_of_nesting(survey, waiter));
        vec_push(arena, &finding.sides, ended);
        finding.message = arena_printf(arena, "`%s` locks `%s`, which `%s` %s without unlocking",
                                       finding.sides.items[0].thread, node->name, ended.thread,
                                       hold->is_certain ? "ends" : "may end");
        survey_add(survey, finding);
        if (is_after) {
            return;
        }
    }
}

void check_stranded_lock(Survey *survey, const LockNode *node) {
    vec_each(acquisition, &node->acquisitions) {
        ThreadKind kind = acquisition->moment.visit->thread->kind;
        if (kind == THREAD_HANDLER) {
            check_handler(survey, node, acquisition);
        } else if (kind == THREAD_SPAWNED && node->is_unique) {
            check_ending(survey, node, acquisition);
        }
    }
}
