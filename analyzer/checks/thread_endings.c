// The rule `lock-misuse`, for a thread that ends in the middle of a critical section: it calls
// `pthread_exit` there, or is cancelled while it waits on a condition variable.
//
// A program that has a clean-up handler or a robust mutex anywhere is taken to have thought of it.
#include "analyzer/checks/rules.h"
#include "base/bits.h"

// Whether the lock may be wanted once the thread has ended.
static bool is_wanted_later(Survey *survey, const Moment *ending, const Hold *lock) {
    const Analysis *analysis = survey->analysis;
    Stage stage = moment_stage(ending);
    vec_each(node, &analysis->lock_order->nodes) {
        vec_each(other, &node->acquisitions) {
            const Moment *moment = &other->moment;
            if (holds_may_alias(&other->inner, lock) &&
                (bits_has(phase_threads(moment->phase, PHASE_STARTED), stage.thread->index) ||
                 overlap_allows(analysis->overlap, stage, moment_stage(moment)))) {
                return true;
            }
        }
    }
    return false;
}

static void report_ending(Survey *survey, const Moment *ending, const Hold *lock, const char *how,
                          Confidence confidence) {
    Arena *arena = survey->report->arena;
    const char *name = arena_strdup(arena, hold_name(arena, lock));
    const char *function = ending->visit->context->outline->function->name;
    Side leaving = side_in_full(arena, ending, ACTION_KEEP, name);
    Side taking = {lock->taken->source->at, ACTION_TAKE, name};
    Finding finding = {
        RULE_LOCK_MISUSE,
        .confidence = confidence,
        .subject = arena_printf(survey->arena, "%s kept by %s", lock_subject(survey->arena, lock),
                                function),
        .message = arena_printf(arena, "`%s` %s with `%s` still locked", function, how, name),
    };
    survey_report(survey, finding, (const Side *[]){&leaving, &taking, NULL});
}

static void check_ending(Survey *survey, const Moment *ending, const char *how, bool is_likely) {
    const Holdings *held = ending->held;
    for (const Hold *lock = held->items; lock < held->items + held->count; lock++) {
        if (lock->kind == LOCK_MUTEX && lock->is_certain && lock->taken->source &&
            !hold_is_atomic_section(lock) && is_wanted_later(survey, ending, lock)) {
            report_ending(survey, ending, lock, how,
                          is_likely ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
        }
    }
}

// Whether the canceller goes on to wait for the thread, and so does not just end the process.
static bool is_awaited(const Moment *cancel) {
    vec_each(event, &cancel->visit->context->outline->events) {
        if ((*event)->kind == EVENT_JOIN && (*event)->index > cancel->event->index) {
            return true;
        }
    }
    return false;
}

// Whether another instance waits for the same mutex, or the joiner takes it.
static bool is_contended(Survey *survey, const Moment *wait) {
    Stage stage = moment_stage(wait);
    Hold mutex = mutex_of_wait((Point){wait->visit->context, wait->event});
    if (!contexts_is_unique(survey->analysis->contexts, pointers_exact(mutex.targets))) {
        return false;
    }
    vec_each(node, &survey->analysis->lock_order->nodes) {
        vec_each(other, &node->acquisitions) {
            if (other->inner.targets == mutex.targets &&
                bits_has(phase_threads(other->moment.phase, PHASE_TOUCHED), stage.thread->index)) {
                return true;
            }
        }
    }
    return overlap_allows(survey->analysis->overlap, stage, stage);
}

static void check_cancel(Survey *survey, const Moment *cancel, const MomentVec *waits) {
    const Pointers *handles = context_value(cancel->visit->context, cancel->event->value);
    if (handles->count != 1) {
        return;
    }
    uint32_t handle = handles->targets[0]->object->index;
    vec_each(thread, &survey->analysis->visits.threads->of_handle[handle]) {
        vec_each(wait, waits) {
            if (wait->visit->thread == *thread) {
                check_ending(survey, wait, "can be cancelled in its wait, and then ends",
                             is_awaited(cancel) && is_contended(survey, wait));
            }
        }
    }
}

static bool ends_thread(const Event *event) {
    return event->kind == EVENT_END;
}

void check_thread_endings(Survey *survey) {
    const Outlines *outlines = survey->analysis->outlines;
    if (outlines_have_role(outlines, ROLE_CLEAN_UP) ||
        !(outlines_have_role(outlines, ROLE_THREAD_EXIT) ||
          outlines_have_role(outlines, ROLE_CANCEL))) {
        return;
    }
    MomentVec waits = survey_sure_moments(survey, event_awaits_condition);
    MomentVec endings = survey_sure_moments(survey, ends_thread);
    vec_each(ending, &endings) {
        if (!ending->event->value) {
            check_ending(survey, ending, "ends its thread", true);
        }
    }
    vec_each(ending, &endings) {
        if (ending->event->value) {
            check_cancel(survey, ending, &waits);
        }
    }
}
