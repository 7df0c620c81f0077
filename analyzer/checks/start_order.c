// The rule `order-violation`: a thread is started before its parent sets the pointer that it
// follows, or initialises the lock that it takes, and nothing makes it wait.
//
// A number may well be meant to start at 0, so that is left to the rule `data-race`.
#include "analyzer/checks/rules.h"
#include "base/bits.h"
#include "base/text.h"

typedef struct {
    Survey *survey;
    bool has_writers;
    // By place: the one event that writes or sets it up, or the Checker if several do.
    Memo writers;
} Checker;

static void note_writer(Checker *checker, const Context *context, const Event *event) {
    const Pointers *pointers = context_value(context, event->address);
    for (uint32_t i = 0; i < pointers->count; i++) {
        void **slot = memo_slot(checker->survey->arena, &checker->writers,
                                pointers->targets[i]->object->index, pointers->targets[i]->offset);
        *slot = *slot ? (void *)checker : (void *)event;
    }
}

static bool has_initial_value(const Program *program, const Target *target, uint32_t size) {
    if (target->object->kind != OBJECT_GLOBAL) {
        return false;
    }
    const Global *global = &program->globals.items[target->object->number];
    vec_each(initial, &global->initial) {
        if (initial->offset - target->offset < size &&
            (initial->value.kind != VALUE_INTEGER || initial->value.integer)) {
            return true;
        }
    }
    return !global->is_defined;
}

// Whether the event is all that ever gives the place a value, and runs once.
static bool is_only_set_up(Checker *checker, const Moment *moment, const Target *target) {
    const Analysis *analysis = checker->survey->analysis;
    const Context *own = moment->visit->context;
    if (own->repeats || event_loop(own->outline, moment->event) ||
        !contexts_is_unique(analysis->contexts, target) ||
        has_initial_value(analysis->outlines->program, target, moment->event->size)) {
        return false;
    }
    for (uint32_t i = 0; !checker->has_writers && i < analysis->contexts->items.count; i++) {
        const Context *context = analysis->contexts->items.items[i];
        vec_each(item, &context->outline->events) {
            const Event *event = *item;
            bool clears =
                event->value && event->value->kind == TERM_CONSTANT && !event->value->number;
            if (event->kind == EVENT_SET_UP ||
                ((event->kind == EVENT_WRITE || event->kind == EVENT_COPY) && !clears)) {
                note_writer(checker, context, event);
            }
        }
    }
    checker->has_writers = true;
    return memo_find(&checker->writers, target->object->index, target->offset) == moment->event;
}

static bool starts_early(const Moment *set_up, const Moment *use) {
    const Thread *thread = use->visit->thread;
    return thread != set_up->visit->thread && thread->kind == THREAD_SPAWNED &&
           bits_has(phase_threads(set_up->phase, PHASE_RUNNING), thread->index) &&
           visit_is_sure(use->visit) && !use->visit->is_event_driven && !use->handshake.awaited &&
           use->handshake.barriers == set_up->handshake.barriers;
}

static void report_late(Survey *survey, const Moment *set_up, const Moment *use,
                        const Target *target) {
    Arena *arena = survey->report->arena;
    bool is_lock = set_up->event->kind == EVENT_SET_UP;
    Side setting = side_in_full(arena, set_up, is_lock ? ACTION_SET_UP : ACTION_WRITE,
                                set_up->event->spelling);
    Side using = side_in_full(arena, use, is_lock ? ACTION_USE : ACTION_READ, use->event->spelling);
    const char *subject = target_name(survey->arena, target);
    Finding finding = {
        RULE_ORDER_VIOLATION,
        .confidence = CONFIDENCE_MEDIUM,
        .subject = subject,
        .message =
            arena_printf(arena, "`%s` is %s only after `%s` is started, which uses it at %s",
                         setting.object ? setting.object : subject, is_lock ? "initialised" : "set",
                         using.thread, location_brief(arena, &using.at)),
    };
    survey_report(survey, finding, (const Side *[]){&setting, &using, NULL});
}

// A thread that tests the pointer anywhere is ready for it to be null.
static bool is_ever_tested(const Cell *cell, const Thread *thread) {
    vec_each(group, &cell->groups) {
        vec_each(access, &(*group)->accesses) {
            const Term *value = (*access)->event->result;
            if ((*access)->visit->thread == thread && value &&
                (value->tests || value->is_decisive)) {
                return true;
            }
        }
    }
    return false;
}

// A test in the same critical section may be of something that is set along with the pointer.
static bool is_behind_locked_test(const Moment *set_up, const Moment *use) {
    const Hold *lock = use->held->count ? &use->held->items[use->held->count - 1] : NULL;
    return lock && holdings_find(set_up->held, lock) &&
           hold_is_taken_in(lock, use->visit->context->outline) &&
           lock->taken->block != use->event->block;
}

static bool is_followed(const Access *read) {
    const Term *value = read->event->result;
    const Outline *outline = read->visit->context->outline;
    for (uint32_t i = read->event->index + 1; value && i < outline->events.count; i++) {
        const Event *event = outline->events.items[i];
        if (event->kind != EVENT_FREE && event->address && term_root(event->address) == value) {
            return true;
        }
        vec_each(argument, &event->arguments) {
            if (*argument == value) {
                return true;
            }
        }
    }
    return false;
}

static void check_pointer(Checker *checker, const Cell *cell, const AccessGroup *writers) {
    Survey *survey = checker->survey;
    const Access *write = writers->accesses.items[0];
    Moment set_up;
    if (write->event->kind != EVENT_WRITE || write->event->library ||
        write->event->source->type->kind != TYPE_POINTER ||
        !survey_moment(survey, write->visit, write->event, &set_up) ||
        !is_only_set_up(checker, &set_up, cell->target)) {
        return;
    }
    vec_each(readers, &cell->groups) {
        const Access *read = (*readers)->accesses.items[0];
        Moment use;
        if (!(*readers)->circumstances->writes &&
            survey_moment(survey, read->visit, read->event, &use) && starts_early(&set_up, &use) &&
            is_followed(read) && !is_ever_tested(cell, read->visit->thread) &&
            !is_behind_locked_test(&set_up, &use) &&
            survey_judge_unguarded(survey, cell, writers, *readers) == VERDICT_LIKELY) {
            report_late(survey, &set_up, &use, cell->target);
        }
    }
}

static bool uses_lock(const Event *event) {
    return event->source && (event->kind == EVENT_ACQUIRE || event->kind == EVENT_AWAIT ||
                             event->kind == EVENT_NOTIFY);
}

static void check_lock(Checker *checker, const Moment *set_up) {
    Survey *survey = checker->survey;
    const Pointers *lock = context_value(set_up->visit->context, set_up->event->address);
    const Target *target = pointers_exact(lock);
    if (!target || (target->object->kind == OBJECT_HEAP && set_up->visit->caller) ||
        set_up->held->count || !is_only_set_up(checker, set_up, target)) {
        return;
    }
    vec_each(use, &survey->analysis->visits.synchronisations) {
        if (uses_lock(use->event) &&
            context_value(use->visit->context, use->event->address) == lock &&
            starts_early(set_up, use)) {
            report_late(survey, set_up, use, target);
            return;
        }
    }
}

static bool sets_up_lock(const Event *event) {
    return event->kind == EVENT_SET_UP && event->source && !event_has_role(event, ROLE_SIGNAL_MASK);
}

void check_start_order(Survey *survey) {
    const Analysis *analysis = survey->analysis;
    Checker checker = {survey};
    vec_each(cell, &analysis->accesses->cells) {
        for (uint32_t i = 0; (*cell)->target && i < (*cell)->groups.count; i++) {
            const AccessGroup *group = (*cell)->groups.items[i];
            if (group->circumstances->writes &&
                !group->accesses.items[0]->visit->context->repeats) {
                check_pointer(&checker, *cell, group);
            }
        }
    }
    vec_each(set_up, &analysis->visits.synchronisations) {
        if (sets_up_lock(set_up->event) &&
            !overlap_is_alone(analysis->overlap, moment_stage(set_up))) {
            check_lock(&checker, set_up);
        }
    }
}
