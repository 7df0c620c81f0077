#include "analyzer/checks/survey.h"

#include "base/bits.h"

// There are millions in a large program, so each list gets just the room that it needs.
static void reserve_contacts(Survey *survey) {
    vec_each(cell, &survey->analysis->accesses->cells) {
        vec_each(group, &(*cell)->groups) {
            vec_each(access, &(*group)->accesses) {
                survey->contacts[(*access)->event->number].capacity++;
            }
        }
    }
    for (uint32_t i = 0; i < survey->analysis->outlines->event_count; i++) {
        ContactVec *contacts = &survey->contacts[i];
        if (contacts->capacity) {
            contacts->items = arena_array(survey->arena, Contact, contacts->capacity);
        }
    }
}

static void index_contacts(Survey *survey, const Cell *cell) {
    vec_each(group, &cell->groups) {
        vec_each(access, &(*group)->accesses) {
            vec_push(survey->arena, &survey->contacts[(*access)->event->number],
                     (Contact){cell, *group, *access});
        }
    }
}

Survey *survey_of_analysis(Arena *arena, const Analysis *analysis, Report *report) {
    const ContextVec *contexts = &analysis->contexts->items;
    Survey *survey = arena_new(arena, Survey);
    *survey = (Survey){arena,
                       analysis,
                       analysis->visits.locksets,
                       report,
                       arena_array(arena, VisitVec, contexts->count),
                       arena_array(arena, PointVec, contexts->count),
                       judge_create(arena, analysis),
                       disciplines_create(arena, analysis->accesses),
                       arena_array(arena, ContactVec, analysis->outlines->event_count)};
    vec_each(visit, &analysis->visits.items) {
        vec_push(arena, &survey->visits[(*visit)->context->index], *visit);
    }
    vec_each(context, contexts) {
        vec_each(event, &(*context)->outline->calls) {
            ContextVec callees = context_callees(*context, *event);
            for (uint32_t i = 0; (*event)->kind == EVENT_CALL && i < callees.count; i++) {
                vec_push(arena, &survey->callers[callees.items[i]->index],
                         (Point){*context, *event});
            }
        }
    }
    reserve_contacts(survey);
    vec_each(cell, &analysis->accesses->cells) {
        index_contacts(survey, *cell);
    }
    return survey;
}

ContactVec survey_contacts(const Survey *survey, const Event *access) {
    return survey->contacts[access->number];
}

Verdict survey_judge_unguarded(Survey *survey, const Cell *cell, const AccessGroup *left,
                               const AccessGroup *right) {
    static const Guards none = {0};
    AccessGroup groups[] = {*left, *right};
    Circumstances bare[] = {*left->circumstances, *right->circumstances};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        bare[i].guards = &none;
        bare[i].is_atomic = false;
        bare[i].handshake = (Handshake){.barriers = bare[i].handshake.barriers};
        groups[i].circumstances = &bare[i];
    }
    return conflict_judge(&survey->judge, cell, &groups[0], &groups[1]);
}

bool survey_moment(const Survey *survey, const Visit *visit, const Event *event, Moment *moment) {
    return visits_moment(&survey->analysis->visits, visit, event, moment);
}

MomentVec survey_sure_moments(const Survey *survey, bool (*is_wanted)(const Event *event)) {
    MomentVec moments = {0};
    vec_each(moment, &survey->analysis->visits.synchronisations) {
        if (is_wanted(moment->event) && moment_is_sure(moment)) {
            vec_push(survey->arena, &moments, *moment);
        }
    }
    return moments;
}

const Holdings *survey_own_locks(const Survey *survey, Point point) {
    return locksets_before(survey->locksets, locksets_table(survey->locksets)->none, point);
}

const Hold *holdings_find(const Holdings *held, const Hold *lock) {
    for (uint32_t i = held ? held->count : 0; i--;) {
        const Hold *hold = &held->items[i];
        if (!hold->is_release &&
            ((hold->symbol && hold->symbol == lock->symbol) || holds_may_alias(hold, lock))) {
            return hold;
        }
    }
    return NULL;
}

bool survey_releases(const Survey *survey, Point point, const Hold *lock) {
    if (point.event->kind == EVENT_RELEASE ||
        (point.event->kind == EVENT_NOTIFY && lock->kind == LOCK_SEMAPHORE)) {
        Hold released = locksets_subject(point);
        return released.symbol == lock->symbol || holds_may_alias(&released, lock);
    }
    ContextVec callees = context_callees(point.context, point.event);
    for (uint32_t i = 0; point.event->kind == EVENT_CALL && i < callees.count; i++) {
        const Holdings *effect = locksets_on_return(survey->locksets, callees.items[i]);
        for (uint32_t j = 0; effect && j < effect->count; j++) {
            if (effect->items[j].is_release && holds_may_alias(&effect->items[j], lock)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_released_between(const Survey *survey, const Context *context, const Event *first,
                                const Event *second, const Hold *lock) {
    for (uint32_t i = first->index; i < second->index; i++) {
        const Event *event = context->outline->events.items[i];
        if (survey_releases(survey, (Point){context, event}, lock) &&
            event_dominates(context->outline, event, second)) {
            return true;
        }
    }
    return false;
}

bool survey_holds_throughout(const Survey *survey, const Visit *visit, const Event *first,
                             const Event *second) {
    Moment before;
    Moment after;
    if (!survey_moment(survey, visit, first, &before) ||
        !survey_moment(survey, visit, second, &after)) {
        return true;
    }
    for (const Hold *hold = before.held->items; hold < before.held->items + before.held->count;
         hold++) {
        if (hold->kind != LOCK_ONCE && holdings_find(after.held, hold) &&
            !is_released_between(survey, visit->context, first, second, hold)) {
            return true;
        }
    }
    return false;
}

static void add_others(Arena *arena, Finding *finding, const SideVec *sides) {
    vec_each(side, sides) {
        if (!finding_touches_line(finding, &side->at)) {
            vec_push(arena, &finding->others, *side);
        }
    }
}

void survey_add(Survey *survey, Finding finding) {
    Report *report = survey->report;
    finding.subject = arena_strdup(report->arena, finding.subject);
    if (report_suppresses(report, &finding)) {
        return;
    }
    uint32_t id =
        intern_string(survey->arena, &survey->subjects,
                      arena_printf(survey->arena, "%d %s", finding.rule, finding.subject));
    if (id == survey->findings.count) {
        vec_push(survey->arena, &survey->findings, report->findings.count);
        vec_push(report->arena, &report->findings, finding);
        return;
    }
    Finding *known = &report->findings.items[survey->findings.items[id]];
    if (finding.confidence > known->confidence) {
        *known = finding;
    } else if (finding.confidence == known->confidence) {
        add_others(report->arena, known, &finding.sides);
    }
}

void survey_report(Survey *survey, Finding finding, const Side *const sides[]) {
    for (; *sides; sides++) {
        vec_push(survey->report->arena, &finding.sides, **sides);
    }
    survey_add(survey, finding);
}

// Whether the function is small, and is called in order to take the lock.
static bool wraps_locking(const Locksets *locksets, const Context *context, const Hold *lock) {
    enum {
        LARGEST_WRAPPER = 12 // In events.
    };
    return context->outline->events.count <= LARGEST_WRAPPER &&
           holdings_find(locksets_on_return(locksets, context), lock);
}

Moment nesting_outside_wrappers(const Locksets *locksets, const Nesting *nesting) {
    Moment moment = nesting->moment;
    while (moment.visit->caller && moment.visit->call->source &&
           !(nesting->outer &&
             outline_has_event(moment.visit->context->outline, nesting->outer->taken)) &&
           wraps_locking(locksets, moment.visit->context, &nesting->inner)) {
        moment.event = moment.visit->call;
        moment.visit = moment.visit->caller;
    }
    return moment;
}

Hold mutex_of_wait(Point wait) {
    const Term *mutex = wait.event->value;
    return (Hold){context_value(wait.context, mutex), mutex->symbol, mutex->field,
                  .taken = wait.event};
}

const char *lock_subject(Arena *arena, const Hold *lock) {
    return lock->field ? field_full_name(arena, lock->field) : hold_name(arena, lock);
}

Side side_of_access(Arena *arena, const Access *access) {
    Moment moment = {access->visit, access->event, access->held};
    Action action = access->event->kind == EVENT_FREE ? ACTION_FREE
                    : access->circumstances->writes   ? ACTION_WRITE
                                                      : ACTION_READ;
    return side_in_full(arena, &moment, action, access->event->spelling);
}

Side side_of_nesting(const Survey *survey, const Nesting *nesting) {
    Arena *arena = survey->report->arena;
    Moment moment = nesting_outside_wrappers(survey->locksets, nesting);
    return side_in_full(arena, &moment, ACTION_ACQUIRE, hold_name(arena, &nesting->inner));
}

bool stage_has_not_awaited(Stage stage, Handshake handshake, const Thread *child) {
    return child->kind == THREAD_SPAWNED && !handshake.awaited &&
           bits_has(phase_threads(stage.phase, PHASE_RUNNING), child->index) &&
           !bits_has(phase_threads(stage.phase, PHASE_TOUCHED), child->index) &&
           !bits_has(phase_threads(stage.phase, PHASE_DISMISSED), child->index);
}

bool visit_is_sure(const Visit *visit) {
    return !visit->is_guess && !visit->is_widened && visit->thread->kind != THREAD_HANDLER;
}

bool moment_is_sure(const Moment *moment) {
    return moment->event->source && visit_is_sure(moment->visit);
}
