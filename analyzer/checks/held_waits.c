#include "analyzer/checks/held_waits.h"

#include "analyzer/checks/sides.h"

typedef Vec(Moment) MomentVec;

typedef struct {
    Arena *scratch;
    const Visits *visits;
    Overlap *overlap;
    const Contexts *contexts;
    Report *report;
    MomentVec waits, notifications;
    Memo takers; // From a thread and a lock to the first Moment at which it waits for the lock.
    Memo reported;
} Checker;

static const Pointers *value_at(const Moment *moment, const Term *term) {
    return context_value(moment->visit->context, term);
}

static void collect(Checker *checker, const Visit *visit, const Event *event) {
    bool waits = event->kind == EVENT_JOIN || (event->kind == EVENT_AWAIT && event->value);
    bool notifies = event->kind == EVENT_NOTIFY && event_has_role(event, ROLE_NOTIFY);
    Moment moment;
    if (!(waits || notifies || event->kind == EVENT_ACQUIRE) ||
        event_has_trait(event, TRAIT_MAY_FAIL) ||
        !visits_moment(checker->visits, visit, event, &moment)) {
        return;
    }
    if (notifies) {
        vec_push(checker->scratch, &checker->notifications, moment);
    } else if (!waits) {
        void **slot = memo_slot(checker->scratch, &checker->takers, KEY(visit->thread),
                                KEY(value_at(&moment, event->address)));
        *slot = *slot ? *slot : arena_copy(checker->scratch, &moment, sizeof moment);
    } else if (moment.held->count > (event->kind == EVENT_AWAIT)) {
        vec_push(checker->scratch, &checker->waits, moment);
    }
}

static void report_wait(Checker *checker, const Moment *wait, const Hold *hold, const Moment *taker,
                        Confidence confidence) {
    if (!memo_add(checker->scratch, &checker->reported, KEY(wait->event), KEY(hold->targets))) {
        return;
    }
    Arena *arena = checker->report->arena;
    const char *lock = arena_strdup(arena, hold_name(arena, hold));
    const char *waker = thread_name(taker->visit->thread);
    bool joins = wait->event->kind == EVENT_JOIN;
    Side waiter = side_in_full(arena, wait, ACTION_WAIT, joins ? waker : wait->event->spelling);
    Finding finding = {
        .rule = RULE_DEADLOCK,
        .confidence = confidence,
        .subject = arena_printf(arena, "%s, %s", lock, joins ? waker : "a condition"),
        .message = arena_printf(
            arena, "`%s` waits for `%s` while it holds `%s`, which `%s` needs before it can %s",
            waiter.thread, waiter.object ? waiter.object : waker, lock, waker,
            joins ? "end" : "signal"),
    };
    vec_push(arena, &finding.sides, waiter);
    vec_push(arena, &finding.sides, side_in_full(arena, taker, ACTION_ACQUIRE, lock));
    vec_push(arena, &checker->report->findings, finding);
}

static const Moment *taker_of(const Checker *checker, const Thread *thread, const Hold *hold) {
    return memo_find(&checker->takers, KEY(thread), KEY(hold->targets));
}

// A join behind a test may be of a thread that has said, under the lock, that it is done.
static void check_join(Checker *checker, const Moment *join, const Hold *hold) {
    const Pointers *handles = value_at(join, join->event->value);
    bool is_unconditional = hold_is_taken_in(hold, join->visit->context->outline) &&
                            hold->taken->block == join->event->block;
    for (uint32_t i = 0; i < handles->count; i++) {
        vec_each(thread, &checker->visits->threads->of_handle[handles->targets[i]->object->index]) {
            const Moment *taker = taker_of(checker, *thread, hold);
            if (taker) {
                bool is_sure = is_unconditional && handles->count == 1;
                report_wait(checker, join, hold, taker,
                            is_sure ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
            }
        }
    }
}

static void check_condition(Checker *checker, const Moment *wait, const Hold *hold) {
    const Pointers *mutex = value_at(wait, wait->event->value);
    if (pointers_are_vague(mutex) || pointers_overlap(mutex, hold->targets)) {
        return;
    }
    const Moment *taker = NULL;
    vec_each(notification, &checker->notifications) {
        const Thread *thread = notification->visit->thread;
        if (!pointers_overlap(value_at(notification, notification->event->address),
                              value_at(wait, wait->event->address)) ||
            !overlap_allows(checker->overlap, (Stage){wait->visit->thread, wait->phase},
                            (Stage){thread, notification->phase})) {
            continue;
        }
        if (!holdings_own(notification->held, hold->targets)) {
            return;
        }
        taker = taker ? taker : taker_of(checker, thread, hold);
    }
    if (taker) {
        report_wait(checker, wait, hold, taker, CONFIDENCE_MEDIUM);
    }
}

void check_held_waits(const Visits *visits, Overlap *overlap, const Contexts *contexts,
                      Report *report) {
    Checker checker = {arena_create(), visits, overlap, contexts, report};
    vec_each(visit, &visits->items) {
        vec_each(event, &(*visit)->context->outline->events) {
            collect(&checker, *visit, *event);
        }
    }
    vec_each(wait, &checker.waits) {
        for (const Hold *hold = wait->held->items; hold < wait->held->items + wait->held->count;
             hold++) {
            if (hold->kind == LOCK_MUTEX && holdings_own(wait->held, hold->targets) &&
                contexts_is_unique(contexts, pointers_exact(hold->targets))) {
                (wait->event->kind == EVENT_JOIN ? check_join : check_condition)(&checker, wait,
                                                                                 hold);
            }
        }
    }
    arena_destroy(checker.scratch);
}
