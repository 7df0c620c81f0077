// The rule `lost-wakeup`: a signal can come between a thread's decision to wait and its wait.
//
// Either the condition is changed and signalled without the waiter's mutex, or the waiter takes the
// mutex and waits without testing anything. Or a flag that ends the wait is raised with no signal,
// or with one where several threads wait.
#include "analyzer/checks/readings.h"
#include "analyzer/checks/rules.h"
#include "analyzer/passes/branches.h"
#include "base/text.h"

enum {
    DEEPEST_CALL = 2,
    MOST_WRITERS = 64, // Groups of one cell.
};

typedef struct {
    Survey *survey;
    Moment moment; // Outside any wrapper of the wait.
    const Event *event;
    const Pointers *condition;
    Hold mutex;
    const MomentVec *notifications; // All of the program.
} Wait;

typedef enum {
    NEXT_NOTHING,
    NEXT_LOCKS,
    NEXT_SIGNALS,
} Next;

static bool signals(const Wait *wait, Point point) {
    return point.event->kind == EVENT_NOTIFY && event_has_role(point.event, ROLE_NOTIFY) &&
           (pointers_overlap(context_value(point.context, point.event->address), wait->condition) ||
            (wait->event->address->field &&
             point.event->address->field == wait->event->address->field &&
             pointers_are_vague(wait->condition)));
}

// Which comes first from that event on: taking the mutex, or the signal.
static Next find_next(const Wait *wait, const Context *context, const Event *after, int depth) {
    const Outline *outline = context->outline;
    for (uint32_t i = after ? after->index + 1 : 0; i < outline->events.count; i++) {
        Point point = {context, outline->events.items[i]};
        if (!context->is_live[point.event->block] ||
            (after && !event_dominates(outline, after, point.event))) {
            continue;
        }
        if (point.event->kind == EVENT_ACQUIRE) {
            Hold taken = locksets_subject(point);
            if (holds_may_alias(&taken, &wait->mutex)) {
                return NEXT_LOCKS;
            }
        }
        ContextVec callees = context_callees(context, point.event);
        Next next = signals(wait, point) ? NEXT_SIGNALS
                    : point.event->kind == EVENT_CALL && callees.count == 1 && depth < DEEPEST_CALL
                        ? find_next(wait, callees.items[0], NULL, depth + 1)
                        : NEXT_NOTHING;
        if (next != NEXT_NOTHING) {
            return next;
        }
    }
    return NEXT_NOTHING;
}

static bool is_signalled_unlocked(const Wait *wait, const Access *write) {
    if (holdings_find(write->held, &wait->mutex) || !visit_is_sure(write->visit)) {
        return false;
    }
    Next next = find_next(wait, write->visit->context, write->event, 0);
    if (next == NEXT_NOTHING && write->visit->caller) {
        next = find_next(wait, write->visit->caller->context, write->visit->call, 0);
    }
    return next == NEXT_SIGNALS;
}

static const char *mutex_name(Arena *arena, const Wait *wait) {
    return hold_name(arena, holdings_find(wait->moment.held, &wait->mutex));
}

static Side side_of_wait(Arena *arena, const Wait *wait) {
    return side_in_full(arena, &wait->moment, ACTION_WAIT, wait->event->spelling);
}

// A wait that times out is only late.
static Confidence confidence_of(const Wait *wait, bool is_likely) {
    return is_likely && !event_has_trait(wait->event, TRAIT_MAY_FAIL) ? CONFIDENCE_MEDIUM
                                                                      : CONFIDENCE_LOW;
}

static void report_change(const Wait *wait, const Contact *test, const Access *write,
                          Verdict verdict) {
    Survey *survey = wait->survey;
    Arena *arena = survey->report->arena;
    Side changing = side_of_access(arena, write);
    Side testing = side_of_access(arena, test->access);
    Side waiting = side_of_wait(arena, wait);
    const char *subject = cell_subject(survey->arena, test->cell);
    Finding finding = {
        RULE_LOST_WAKEUP,
        .confidence = confidence_of(wait, verdict >= VERDICT_IF_GUARDED),
        .subject = subject,
        .message =
            arena_printf(arena,
                         "`%s` is changed and signalled without `%s`, so the signal is lost "
                         "if it comes between the test at %s and the wait at %s",
                         changing.object ? changing.object : subject, mutex_name(arena, wait),
                         location_brief(arena, &testing.at), location_brief(arena, &waiting.at)),
    };
    survey_report(survey, finding, (const Side *[]){&changing, &testing, &waiting, NULL});
}

typedef enum {
    WAKES_NONE,
    WAKES_ONE,
    WAKES_ALL, // Or may.
} Wakes;

static Wakes wakes_at(const Wait *wait, Point point, int depth) {
    const Event *event = point.event;
    if (signals(wait, point)) {
        return event_has_trait(event, TRAIT_WAKES_ALL) || event_loop(point.context->outline, event)
                   ? WAKES_ALL
                   : WAKES_ONE;
    }
    ContextVec callees = context_callees(point.context, event);
    if (event->kind != EVENT_CALL) {
        return event->kind == EVENT_END && event->value ? WAKES_ALL : WAKES_NONE;
    }
    if (callees.count != 1 || depth > DEEPEST_CALL) {
        return WAKES_ALL;
    }
    vec_each(inner, &callees.items[0]->outline->events) {
        if (wakes_at(wait, (Point){callees.items[0], *inner}, depth + 1) != WAKES_NONE) {
            return WAKES_ALL;
        }
    }
    return WAKES_NONE;
}

// All that the writer's thread goes on to signal, from the start of the critical section.
static uint32_t count_wakes(const Wait *wait, const Access *write) {
    uint32_t wakes = 0;
    const Event *step = write->event;
    for (const Visit *visit = write->visit; visit && wakes < WAKES_ALL;
         step = visit->call, visit = visit->caller) {
        const Outline *outline = visit->context->outline;
        uint32_t first = step->index;
        while (first && outline->events.items[first - 1]->kind != EVENT_ACQUIRE) {
            first--;
        }
        first = event_loop(outline, step) ? 0 : first;
        for (uint32_t i = first; i < outline->events.count && wakes < WAKES_ALL; i++) {
            const Event *event = outline->events.items[i];
            wakes += event == step ? 0 : wakes_at(wait, (Point){visit->context, event}, 0);
        }
        wakes += visit->has_other_callers ? WAKES_ALL : 0;
    }
    return wakes;
}

// Whether the test of that reading leads past the wait once it finds what the event stores.
static bool ends_wait(const Wait *wait, const Reading *reading, const Event *write) {
    const Outline *outline = wait->moment.visit->context->outline;
    const Event *read = reading->load.event;
    const Loop *loop = event_loop(outline, wait->moment.event);
    if (reading->via != read || !write->value || write->value->kind != TERM_CONSTANT || !loop ||
        outline->graph.blocks[read->block].loop != loop || !outline->blocks[read->block].operand ||
        outline->blocks[read->block].terminator->opcode != OP_BRANCH) {
        return false;
    }
    Test test = term_as_test(outline->blocks[read->block].operand);
    Range stored = range_of(write->value->number);
    uint32_t next =
        outline->graph.blocks[read->block].successors.items[!range_assume(&stored, test)].target;
    bool bypasses = branch_controls(outline, read->block, wait->moment.event) &&
                    !flow_graph_dominates(&outline->graph, next, wait->moment.event->block);
    return test.subject == read->result &&
           (bypasses || !loop_contains(loop, &outline->graph.blocks[next]));
}

// Whether several threads wait for a flag that stays raised, and none passes the signal on.
static bool needs_broadcast(const Wait *wait, const Reading *reading, const Cell *cell) {
    const Analysis *analysis = wait->survey->analysis;
    Stage stage = moment_stage(&wait->moment);
    vec_each(group, &cell->groups) {
        vec_each(access, &(*group)->accesses) {
            if ((*group)->circumstances->writes && !ends_wait(wait, reading, (*access)->event)) {
                return false;
            }
        }
    }
    vec_each(signal, wait->notifications) {
        if (signal->visit->thread == stage.thread &&
            signals(wait, (Point){signal->visit->context, signal->event})) {
            return false;
        }
    }
    return overlap_allows(analysis->overlap, stage, stage) &&
           contexts_is_unique(analysis->contexts, pointers_exact(wait->condition));
}

static void check_raising(const Wait *wait, const Reading *reading, const Contact *test,
                          const Access *write) {
    if (write->visit->thread == wait->moment.visit->thread || !visit_is_sure(write->visit) ||
        !holdings_find(write->held, &wait->mutex) || !ends_wait(wait, reading, write->event)) {
        return;
    }
    uint32_t wakes = count_wakes(wait, write);
    if (wakes >= WAKES_ALL ||
        (wakes == WAKES_ONE &&
         (write->visit->context->repeats || !needs_broadcast(wait, reading, test->cell)))) {
        return;
    }
    Survey *survey = wait->survey;
    Arena *arena = survey->report->arena;
    Side raising = side_of_access(arena, write);
    Side waiting = side_of_wait(arena, wait);
    const char *subject = cell_subject(survey->arena, test->cell);
    Finding finding = {
        RULE_LOST_WAKEUP,
        .confidence = confidence_of(wait, true),
        .subject = subject,
        .message =
            arena_printf(arena,
                         wakes == WAKES_NONE
                             ? "`%s` is set with no signal, so `%s` may go on waiting for it at %s"
                             : "`%s` is set with a signal and no broadcast, so only one `%s` "
                               "thread stops waiting at %s",
                         raising.object ? raising.object : subject, waiting.thread,
                         location_brief(arena, &waiting.at)),
    };
    survey_report(survey, finding, (const Side *[]){&raising, &waiting, NULL});
}

static void check_reading(const Wait *wait, const Reading *reading) {
    ContactVec contacts = survey_contacts(wait->survey, reading->load.event);
    vec_each(test, &contacts) {
        if (test->access->visit->context != reading->load.context ||
            test->access->visit->thread != wait->moment.visit->thread) {
            continue;
        }
        for (uint32_t i = 0; i < test->cell->groups.count && i < MOST_WRITERS; i++) {
            const AccessGroup *other = test->cell->groups.items[i];
            Verdict verdict =
                other->circumstances->writes && !other->circumstances->frees
                    ? survey_judge_unguarded(wait->survey, test->cell, test->group, other)
                    : VERDICT_SAFE;
            for (uint32_t j = 0; verdict != VERDICT_SAFE && j < other->accesses.count; j++) {
                if (is_signalled_unlocked(wait, other->accesses.items[j])) {
                    report_change(wait, test, other->accesses.items[j], verdict);
                } else if (verdict == VERDICT_LIKELY) {
                    check_raising(wait, reading, test, other->accesses.items[j]);
                }
            }
        }
    }
}

static void check_condition(const Wait *wait) {
    Survey *survey = wait->survey;
    const Context *context = wait->moment.visit->context;
    const Outline *outline = context->outline;
    const Event *event = wait->moment.event;
    ReadingVec readings = {0};
    for (uint32_t block = 0; block < outline->graph.block_count; block++) {
        if (branch_controls(outline, block, event) ||
            branch_leaves_loop(outline, block, event_loop(outline, event))) {
            readings_find(survey->arena, survey->analysis->outlines, context,
                          outline->blocks[block].operand, &readings);
        }
    }
    vec_each(reading, &readings) {
        Moment moment;
        if (survey_moment(survey, wait->moment.visit, reading->via, &moment) &&
            (holdings_find(moment.held, &wait->mutex) ||
             branch_leaves_loop(outline, reading->via->block, event_loop(outline, event)))) {
            check_reading(wait, reading);
        }
    }
}

// Whether the mutex is taken just before the wait, with no test, signal or start in between.
static bool is_untested(const Wait *wait) {
    const Outline *outline = wait->moment.visit->context->outline;
    const Event *taken = holdings_find(wait->moment.held, &wait->mutex)->taken;
    const Event *event = wait->moment.event;
    if (taken->block != event->block || taken->index >= event->index ||
        outline->events.items[taken->index] != taken) {
        return false;
    }
    for (uint32_t i = taken->index + 1; i < event->index; i++) {
        if (outline->events.items[i]->kind != EVENT_READ) {
            return false;
        }
    }
    return true;
}

static void report_untested(const Wait *wait, const Moment *signal) {
    Survey *survey = wait->survey;
    Arena *arena = survey->report->arena;
    Side waiting = side_of_wait(arena, wait);
    Side signalling = side_in_full(arena, signal, ACTION_SIGNAL, signal->event->spelling);
    // A signal that is sent again and again will be caught the next time.
    const Context *sender = signal->visit->context;
    bool is_only_once = !sender->repeats && !event_loop(sender->outline, signal->event);
    Hold condition = {wait->condition, .field = wait->event->address->field,
                      .name = wait->event->spelling};
    Finding finding = {
        RULE_LOST_WAKEUP,
        .confidence = confidence_of(wait, is_only_once),
        .subject = lock_subject(survey->arena, &condition),
        .message = arena_printf(arena,
                                "no condition is tested between locking `%s` and waiting for `%s`, "
                                "so the signal at %s is lost if it comes first",
                                mutex_name(arena, wait), hold_name(arena, &condition),
                                location_brief(arena, &signalling.at)),
    };
    survey_report(survey, finding, (const Side *[]){&waiting, &signalling, NULL});
}

static void check_wait(Survey *survey, const Moment *at_wait, const MomentVec *notifications) {
    Point point = {at_wait->visit->context, at_wait->event};
    Wait wait = {survey,
                 *at_wait,
                 point.event,
                 context_value(point.context, point.event->address),
                 mutex_of_wait(point),
                 notifications};
    for (const Visit *visit = at_wait->visit;
         visit->caller && survey->analysis->wrappers[visit->context->outline->index].locks &&
         !event_loop(visit->context->outline, wait.moment.event) &&
         holdings_find(visit->held, &wait.mutex);
         visit = visit->caller) {
        survey_moment(survey, visit->caller, visit->call, &wait.moment);
        wait.mutex.symbol = NULL;
    }
    if (!holdings_find(wait.moment.held, &wait.mutex)) {
        return;
    }
    check_condition(&wait);
    for (uint32_t i = 0; i < notifications->count && is_untested(&wait); i++) {
        const Moment *signal = &notifications->items[i];
        if (signals(&wait, (Point){signal->visit->context, signal->event}) &&
            overlap_allows(survey->analysis->overlap, moment_stage(signal),
                           moment_stage(at_wait))) {
            report_untested(&wait, signal);
        }
    }
}

static bool notifies(const Event *event) {
    return event->kind == EVENT_NOTIFY && event_has_role(event, ROLE_NOTIFY);
}

void check_lost_wakeups(Survey *survey) {
    MomentVec notifications = survey_sure_moments(survey, notifies);
    MomentVec waits = survey_sure_moments(survey, event_awaits_condition);
    vec_each(wait, &waits) {
        check_wait(survey, wait, &notifications);
    }
}
