// The rule `deadlock`, for a thread that waits while it holds a lock which its waker needs: it
// joins a thread that takes the lock, or awaits a condition, semaphore, barrier or flag that no
// thread gets to without the lock.
//
// Invariant: the lock is unique or belongs to the joined thread, and is certainly held throughout
// the wait.
#include "analyzer/checks/rules.h"

enum {
    DEEPEST_CALL = 2
};

typedef struct {
    Survey *survey;
    MomentVec waits, notifications;
    Memo takers; // From a thread and a lock to the first Moment at which it waits for the lock.
    Memo reported;
} Checker;

static const Pointers *value_at(const Moment *moment, const Term *term) {
    return context_value(moment->visit->context, term);
}

static bool is_on_descriptor(const Event *event) {
    return event_has_role(event, ROLE_SEND) || event_has_role(event, ROLE_RECEIVE);
}

static void collect(Checker *checker, const Moment *moment) {
    Arena *arena = checker->survey->arena;
    const Event *event = moment->event;
    bool waits =
        event->kind == EVENT_JOIN || event->kind == EVENT_AWAIT || event->kind == EVENT_READ;
    if (event->kind == EVENT_NOTIFY) {
        vec_push(arena, &checker->notifications, *moment);
    } else if (event->kind == EVENT_ACQUIRE) {
        void **slot = memo_slot(arena, &checker->takers, KEY(moment->visit->thread),
                                KEY(value_at(moment, event->address)));
        *slot = *slot ? *slot : (void *)moment;
    } else if (waits && moment->held->count > event_has_role(event, ROLE_CONDITION_WAIT)) {
        vec_push(arena, &checker->waits, *moment);
    }
}

static const char *awaited_deed(const Event *wait) {
    return wait->kind == EVENT_JOIN             ? "end"
           : wait->kind == EVENT_READ           ? "change it"
           : event_has_role(wait, ROLE_BARRIER) ? "arrive"
                                                : "signal";
}

static void report_wait(Checker *checker, const Moment *wait, const Hold *hold, const Moment *taker,
                        Confidence confidence) {
    if (!memo_add(checker->survey->arena, &checker->reported, KEY(wait->event),
                  KEY(hold->targets))) {
        return;
    }
    Arena *arena = checker->survey->report->arena;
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
            awaited_deed(wait->event)),
    };
    vec_push(arena, &finding.sides, waiter);
    vec_push(arena, &finding.sides, side_in_full(arena, taker, ACTION_ACQUIRE, lock));
    vec_push(arena, &checker->survey->report->findings, finding);
}

static const Moment *taker_of(const Checker *checker, const Thread *thread, const Hold *hold) {
    return memo_find(&checker->takers, KEY(thread), KEY(hold->targets));
}

static bool is_written_by(Survey *survey, const Event *read, const Thread *thread) {
    ContactVec contacts = survey_contacts(survey, read);
    vec_each(contact, &contacts) {
        vec_each(group, &contact->cell->groups) {
            const Circumstances *other = (*group)->circumstances;
            if (other->writes && other->stage.thread == thread) {
                return true;
            }
        }
    }
    return false;
}

// Whether the event could tell that the thread is past its last use of the lock.
static bool may_hear_from(Survey *survey, Point point, const Thread *thread, int depth) {
    const Event *event = point.event;
    if (event->kind == EVENT_READ) {
        return event->result && event->result->is_decisive && is_written_by(survey, event, thread);
    }
    ContextVec callees = context_callees(point.context, event);
    for (uint32_t i = 0; event->kind == EVENT_CALL && i < callees.count; i++) {
        const Context *callee = callees.items[i];
        for (uint32_t j = 0; depth < DEEPEST_CALL && j < callee->outline->events.count; j++) {
            Point inner = {callee, callee->outline->events.items[j]};
            if (may_hear_from(survey, inner, thread, depth + 1)) {
                return true;
            }
        }
    }
    return event->kind == EVENT_AWAIT;
}

// A thread may be joined under a lock once it has said that it is done.
static bool may_be_done(Survey *survey, const Moment *join, const Hold *hold,
                        const Thread *thread) {
    const Event *end = join->event;
    for (const Visit *visit = join->visit; visit; end = visit->call, visit = visit->caller) {
        const Outline *outline = visit->context->outline;
        for (uint32_t i = 0; i < end->index; i++) {
            if (may_hear_from(survey, (Point){visit->context, outline->events.items[i]}, thread,
                              0)) {
                return true;
            }
        }
        if (!holdings_own(visit->held, hold->targets)) {
            break;
        }
    }
    return false;
}

static void check_join(Checker *checker, const Moment *join, const Hold *hold) {
    Survey *survey = checker->survey;
    const Pointers *handles = value_at(join, join->event->value);
    bool is_unconditional = hold_is_taken_in(hold, join->visit->context->outline) &&
                            hold->taken->block == join->event->block;
    for (uint32_t i = 0; i < handles->count; i++) {
        uint32_t handle = handles->targets[i]->object->index;
        vec_each(thread, &survey->analysis->visits.threads->of_handle[handle]) {
            const Moment *taker = taker_of(checker, *thread, hold);
            if (taker) {
                bool is_sure = is_unconditional ||
                               (visit_is_sure(join->visit) && visit_is_sure(taker->visit) &&
                                !may_be_done(survey, join, hold, *thread));
                report_wait(checker, join, hold, taker,
                            is_sure && handles->count == 1 ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
            }
        }
    }
}

static bool takes_lock(Point point, const Hold *hold, int depth) {
    const Event *event = point.event;
    if (event->kind == EVENT_ACQUIRE) {
        return context_value(point.context, event->address) == hold->targets &&
               !event_has_trait(event, TRAIT_MAY_FAIL);
    }
    ContextVec callees = context_callees(point.context, event);
    if (event->kind != EVENT_CALL || callees.count != 1 || depth == DEEPEST_CALL) {
        return false;
    }
    const Outline *callee = callees.items[0]->outline;
    for (uint32_t i = 0; i < callee->blocks[0].end_event; i++) {
        if (takes_lock((Point){callees.items[0], callee->events.items[i]}, hold, depth + 1)) {
            return true;
        }
    }
    return false;
}

// Whether the thread takes the lock on every way to the notification, and not just before a loop
// of a caller.
static bool passes_lock(const Moment *notification, const Hold *hold) {
    const Event *step = notification->event;
    for (const Visit *visit = notification->visit; visit;
         step = visit->call, visit = visit->caller) {
        const Outline *outline = visit->context->outline;
        const Loop *loop = event_loop(outline, step);
        vec_each(event, &outline->events) {
            bool is_in_turn = loop && event_loop(outline, *event) == loop;
            bool is_passed = (is_in_turn || !loop || visit == notification->visit) &&
                             event_dominates(outline, *event, step);
            if ((is_passed || (is_in_turn && (*event)->block == step->block)) &&
                takes_lock((Point){visit->context, *event}, hold, 0)) {
                return true;
            }
        }
    }
    return false;
}

// A semaphore that the waiter's own thread posts, such as one that is a lock, may well be free.
static void check_notifiers(Checker *checker, const Moment *wait, const Hold *hold) {
    const Event *event = wait->event;
    if (event_has_role(event, ROLE_CONDITION_WAIT) &&
        (!event->value || pointers_are_vague(value_at(wait, event->value)) ||
         pointers_overlap(value_at(wait, event->value), hold->targets))) {
        return;
    }
    const Moment *taker = NULL;
    vec_each(notification, &checker->notifications) {
        const Thread *thread = notification->visit->thread;
        if (!pointers_overlap(value_at(notification, notification->event->address),
                              value_at(wait, event->address))) {
            continue;
        }
        if (thread == wait->visit->thread && event_has_role(event, ROLE_SEMAPHORE_WAIT)) {
            return;
        }
        if (!overlap_allows(checker->survey->analysis->overlap, moment_stage(wait),
                            (Stage){thread, notification->phase})) {
            continue;
        }
        // A waiter that has heard from another thread may know that it is past the lock.
        if (!holdings_own(notification->held, hold->targets) &&
            (!passes_lock(notification, hold) || wait->handshake.awaited ||
             wait->handshake.barriers)) {
            return;
        }
        taker = taker ? taker : taker_of(checker, thread, hold);
    }
    if (taker) {
        report_wait(checker, wait, hold, taker, CONFIDENCE_MEDIUM);
    }
}

static void check_polling(Checker *checker, const Moment *poll, const Hold *hold) {
    const Moment *taker = NULL;
    ContactVec contacts = survey_contacts(checker->survey, poll->event);
    vec_each(contact, &contacts) {
        vec_each(group, &contact->cell->groups) {
            const Access *write = (*group)->accesses.items[0];
            if (!write->circumstances->writes ||
                !overlap_allows(checker->survey->analysis->overlap, write->circumstances->stage,
                                moment_stage(poll))) {
                continue;
            }
            if (!holdings_own(write->held, hold->targets)) {
                return;
            }
            taker = taker ? taker : taker_of(checker, write->visit->thread, hold);
        }
    }
    if (taker) {
        report_wait(checker, poll, hold, taker, CONFIDENCE_MEDIUM);
    }
}

static void check_wait(Checker *checker, const Moment *wait, const Hold *hold) {
    if (wait->event->kind == EVENT_JOIN) {
        check_join(checker, wait, hold);
    } else if (wait->event->kind == EVENT_READ) {
        check_polling(checker, wait, hold);
    } else {
        check_notifiers(checker, wait, hold);
    }
}

// `lock(&worker->lock); join(worker->thread);`
static bool lies_beside_handle(const Moment *wait, const Hold *hold) {
    const Term *handle = wait->event->kind == EVENT_JOIN ? wait->event->value : NULL;
    return handle && handle->kind == TERM_LOAD && handle->left->field && hold->symbol &&
           symbol_base(handle->left->symbol) == symbol_base(hold->symbol);
}

void check_held_waits(Survey *survey) {
    Checker checker = {survey};
    vec_each(moment, &survey->analysis->visits.synchronisations) {
        if (!event_has_trait(moment->event, TRAIT_MAY_FAIL) && !is_on_descriptor(moment->event)) {
            collect(&checker, moment);
        }
    }
    vec_each(wait, &checker.waits) {
        for (const Hold *hold = wait->held->items; hold < wait->held->items + wait->held->count;
             hold++) {
            if (hold->kind == LOCK_MUTEX && holdings_own(wait->held, hold->targets) &&
                (contexts_is_unique(survey->analysis->contexts, pointers_exact(hold->targets)) ||
                 lies_beside_handle(wait, hold))) {
                check_wait(&checker, wait, hold);
            }
        }
    }
}
