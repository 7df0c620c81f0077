// The rule `lock-misuse`, for an unlock or a wait on a condition variable without the mutex.
//
// Callers from outside a library may hold anything, so there a function is only held to what it
// does itself.
#include "analyzer/checks/rules.h"
#include "base/text.h"

typedef struct {
    Moment unheld; // The first at which the lock is certainly not held; has no visit if none is.
    Hold lock;
    bool is_ever_held;
} Use;

typedef struct {
    Survey *survey;
    Memo uses; // By the call, outside any wrapper.
    Vec(Use *) list;
} Checker;

static bool needs_a_lock(const Event *event) {
    return event->source && ((event->kind == EVENT_RELEASE && event_has_role(event, ROLE_UNLOCK)) ||
                             event_awaits_condition(event));
}

static const Event *own_acquisition(Point point, const Hold *lock) {
    vec_each(event, &point.context->outline->synchronisations) {
        if ((*event)->kind == EVENT_ACQUIRE && (*event)->index < point.event->index &&
            (*event)->address->symbol == lock->symbol && point.context->is_live[(*event)->block]) {
            return *event;
        }
    }
    return NULL;
}

// A function that unlocks only on some paths, or locks again, is at fault itself, whoever calls it.
static bool stands_in(const Survey *survey, const Context *context, const Hold *lock) {
    const Holdings *left = locksets_on_return(survey->locksets, context);
    bool passes_it_on = lock->taken->kind == EVENT_AWAIT;
    for (uint32_t i = 0; left && i < left->count; i++) {
        passes_it_on |= left->items[i].is_release && left->items[i].is_certain &&
                        holds_may_alias(&left->items[i], lock);
    }
    return passes_it_on && survey->analysis->wrappers[context->outline->index].locks;
}

static void note_use(Checker *checker, Moment moment) {
    Survey *survey = checker->survey;
    const Visit *visit = moment.visit;
    const Event *event = moment.event;
    Point point = {visit->context, event};
    Hold lock = event->kind == EVENT_RELEASE ? locksets_subject(point) : mutex_of_wait(point);
    if (hold_is_atomic_section(&lock)) {
        return;
    }
    bool is_held = holdings_find(moment.held, &lock) != NULL;
    bool is_judged = visit_is_sure(visit) && !pointers_are_vague(lock.targets) &&
                     visit->thread->kind != THREAD_CALLERS;
    is_judged |= own_acquisition(point, &lock) != NULL && !visit->is_widened;
    while (moment.visit->caller && stands_in(survey, moment.visit->context, &lock) &&
           !own_acquisition((Point){moment.visit->context, moment.event}, &lock)) {
        moment.event = moment.visit->call;
        moment.visit = moment.visit->caller;
    }
    void **slot = memo_slot(survey->arena, &checker->uses, KEY(moment.event), KEY(event));
    if (!*slot) {
        *slot = arena_new(survey->arena, Use);
        vec_push(survey->arena, &checker->list, *slot);
    }
    Use *use = *slot;
    use->is_ever_held |= is_held;
    if (!is_held && is_judged && !use->unheld.visit) {
        use->unheld = moment;
        use->lock = lock;
    }
}

// A mutex that one thread leaves locked for another to unlock is being used as a semaphore.
static bool is_handed_over(const Survey *survey, const Use *use) {
    vec_each(start, &survey->analysis->visits.starts) {
        if (start->child == use->unheld.visit->thread && holdings_find(start->held, &use->lock)) {
            return true;
        }
    }
    const Event *call =
        use->unheld.event->kind == EVENT_CALL ? use->unheld.event : use->unheld.visit->call;
    if (call && call->address->kind != TERM_FUNCTION) {
        return true; // A completion callback.
    }
    vec_each(thread, &survey->analysis->visits.threads->items) {
        vec_each(entry, &(*thread)->entries) {
            if (*thread != use->unheld.visit->thread &&
                holdings_find(locksets_on_return(survey->locksets, *entry), &use->lock)) {
                return true;
            }
        }
    }
    return false;
}

static void report_unheld(Survey *survey, const Moment *moment, const Hold *lock,
                          Confidence confidence, const char *when) {
    Arena *arena = survey->report->arena;
    bool waits = lock->taken->kind == EVENT_AWAIT;
    const char *function = moment->visit->context->outline->function->name;
    Hold named = *lock;
    named.name = waits ? wait_mutex_spelling(arena, lock->taken) : lock->name;
    const char *name = hold_name(arena, &named);
    Side side = side_in_full(arena, moment, waits ? ACTION_WAIT : ACTION_RELEASE,
                             waits ? lock->taken->spelling : name);
    Finding finding = {
        RULE_LOCK_MISUSE,
        .confidence = confidence,
        .subject = arena_printf(survey->arena, "%s not held in %s",
                                lock_subject(survey->arena, &named), function),
        .message = arena_printf(arena,
                                waits ? "`%s` waits on a condition variable without holding `%s`%s"
                                      : "`%s` unlocks `%s` without holding it%s",
                                function, name, when),
    };
    survey_report(survey, finding, (const Side *[]){&side, NULL});
}

static bool is_left_released(const Survey *survey, const Context *context, const Hold *lock) {
    const Holdings *left = locksets_on_return(survey->locksets, context);
    for (uint32_t i = 0; left && i < left->count; i++) {
        if (left->items[i].is_release && left->items[i].symbol == lock->symbol) {
            return !holdings_find(left, lock);
        }
    }
    return false;
}

static bool is_ever_entered_with(const Survey *survey, const Context *context, const Hold *lock) {
    vec_each(visit, &survey->visits[context->index]) {
        if (holdings_find((*visit)->held, lock)) {
            return true;
        }
    }
    return false;
}

// Some path of the function itself comes to the unlock without the lock, as by a `goto` to the
// cleanup from before the lock was taken, or after it was released.
static void check_paths(Survey *survey, const Visit *visit, const Event *release) {
    Point point = {visit->context, release};
    Hold lock = locksets_subject(point);
    const Hold *own = holdings_find(survey_own_locks(survey, point), &lock);
    Moment moment;
    if (!own || own->is_certain || hold_is_atomic_section(&lock) ||
        !is_left_released(survey, visit->context, &lock) ||
        !survey_moment(survey, visit, release, &moment)) {
        return;
    }
    if (is_ever_entered_with(survey, visit->context, &lock)) {
        return;
    }
    report_unheld(survey, &moment, &lock,
                  own_acquisition(point, &lock) ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW,
                  " on some path");
}

// Whether the function somewhere takes the lock with no unlock before, so that no caller can hold
// it.
static bool takes_afresh(const Survey *survey, const Context *context, const Hold *lock) {
    vec_each(event, &context->outline->events) {
        const Holdings *effect = locksets_effect(survey->locksets, (Point){context, *event});
        for (uint32_t i = 0; effect && i < effect->count; i++) {
            const Hold *hold = &effect->items[i];
            if (!hold->is_release && hold->is_certain && hold->symbol == lock->symbol &&
                outline_has_event(context->outline, hold->taken)) {
                return true;
            }
        }
    }
    return false;
}

// Whether a callee that is no mere wrapper may be why the lock seems to be free.
static bool calls_a_releaser(const Survey *survey, const Context *context, const Hold *stray) {
    for (uint32_t i = 0; i < stray->taken->index; i++) {
        Point point = {context, context->outline->events.items[i]};
        ContextVec callees = context_callees(context, point.event);
        if (callees.count && survey_releases(survey, point, stray) &&
            !stands_in(survey, callees.items[0], stray)) {
            return true;
        }
    }
    return false;
}

// A function that takes a lock on some paths unlocks it on another without having taken it. This
// needs no caller, and sees through wrappers.
static void check_returns(Survey *survey, const Visit *visit) {
    const Context *context = visit->context;
    const Holdings *left = locksets_on_return(survey->locksets, context);
    for (uint32_t i = 0; left && i < left->count; i++) {
        const Hold *stray = &left->items[i];
        Moment moment;
        if (stray->is_release && stray->kind == LOCK_MUTEX && stray->symbol &&
            !hold_is_atomic_section(stray) && outline_has_event(context->outline, stray->taken) &&
            stray->taken->source && !holdings_find(left, stray) &&
            takes_afresh(survey, context, stray) && !calls_a_releaser(survey, context, stray) &&
            !is_ever_entered_with(survey, context, stray) &&
            survey_moment(survey, visit, stray->taken, &moment)) {
            report_unheld(survey, &moment, stray, CONFIDENCE_MEDIUM, " on some path");
        }
    }
}

static void check_function(Survey *survey, const Visit *visit) {
    check_returns(survey, visit);
    vec_each(event, &visit->context->outline->synchronisations) {
        if ((*event)->kind == EVENT_RELEASE && needs_a_lock(*event)) {
            check_paths(survey, visit, *event);
        }
    }
}

void check_unheld_locks(Survey *survey) {
    vec_each(visit, &survey->analysis->visits.items) {
        if (survey->visits[(*visit)->context->index].items[0] == *visit) {
            check_function(survey, *visit);
        }
    }
    Checker checker = {survey};
    vec_each(moment, &survey->analysis->visits.synchronisations) {
        if (needs_a_lock(moment->event)) {
            note_use(&checker, *moment);
        }
    }
    vec_each(item, &checker.list) {
        const Use *use = *item;
        if (use->unheld.visit) {
            bool is_doubtful = use->is_ever_held || is_handed_over(survey, use);
            report_unheld(survey, &use->unheld, &use->lock,
                          is_doubtful ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM, "");
        }
    }
}
