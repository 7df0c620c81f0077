// The rule `atomicity-violation`, for functions marked HEDDLE_ATOMIC, by Lipton's reduction.
//
// Taking a lock can be moved later past other threads' steps, and releasing one earlier. An access
// under a lock, or to memory that nobody else changes, moves both ways; any other stays put. So a
// function acts as one step if each path takes its locks first, has at most one access that stays
// put, and then only releases. The first step that can't move later is its commit.
#include "analyzer/checks/lock_paths.h"
#include "analyzer/checks/rules.h"
#include "base/text.h"

// What a stretch of code does. Each is an example, or has no event if there is none.
typedef struct {
    Point opening;       // A step that can't move earlier.
    Point commit;        // A step that can't move later.
    Point first, second; // A commit, and an opening after it.
} Movement;

typedef struct {
    Survey *survey;
    Memo known;
} Reducer;

static Point first_of(Point point, Point otherwise) {
    return point.event ? point : otherwise;
}

static Movement either(Movement left, Movement right) {
    Movement broken = left.first.event ? left : right;
    return (Movement){first_of(left.opening, right.opening), first_of(left.commit, right.commit),
                      broken.first, broken.second};
}

static Movement then(Movement before, Movement after) {
    Movement both = either(before, after);
    if (!before.first.event && before.commit.event && after.opening.event) {
        both.first = before.commit;
        both.second = after.opening;
    }
    return both;
}

static bool may_be_disturbed(Survey *survey, Point point) {
    ContactVec contacts = survey_contacts(survey, point.event);
    vec_each(contact, &contacts) {
        vec_each(other, &contact->cell->groups) {
            if (survey_judge_unguarded(survey, contact->cell, contact->group, *other) >=
                VERDICT_IF_GUARDED) {
                return true;
            }
        }
    }
    // Nothing is known of the callers of a function that no thread reaches.
    return point.event->is_atomic && !survey->visits[point.context->index].count;
}

static Movement movement_of(Reducer *reducer, const Context *context, bool is_locked);

static Movement movement_at(Reducer *reducer, Point point, bool is_locked) {
    Survey *survey = reducer->survey;
    const Event *event = point.event;
    const Holdings *own = survey_own_locks(survey, point);
    for (uint32_t i = 0; i < own->count; i++) {
        is_locked |= own->items[i].is_certain && own->items[i].kind != LOCK_ONCE;
    }
    if (event_is_access(event)) {
        bool stays = (event->is_atomic || !is_locked) && may_be_disturbed(survey, point);
        return stays ? (Movement){point, point} : (Movement){0};
    }
    bool is_once = event_has_role(event, ROLE_ONCE);
    switch (event->kind) {
    case EVENT_ACQUIRE:
    case EVENT_JOIN:
        return is_once ? (Movement){0} : (Movement){.opening = point};
    case EVENT_RELEASE:
    case EVENT_SPAWN:
        return is_once ? (Movement){0} : (Movement){.commit = point};
    case EVENT_AWAIT:
        return event_has_role(event, ROLE_CONDITION_WAIT) ? (Movement){point, point, point, point}
                                                          : (Movement){.opening = point};
    default:
        break;
    }
    Movement movement = {0};
    ContextVec callees = context_callees(point.context, event);
    for (uint32_t i = 0; !event->is_guess && !is_once && i < callees.count; i++) {
        movement = either(movement, movement_of(reducer, callees.items[i], is_locked));
    }
    return movement;
}

// A second round carries what a loop's last turn did into its next.
static Movement movement_of(Reducer *reducer, const Context *context, bool is_locked) {
    Arena *arena = reducer->survey->arena;
    const Outline *outline = context->outline;
    void **slot = memo_slot(arena, &reducer->known, context->index, is_locked);
    if (*slot) {
        return *(Movement *)*slot;
    }
    Movement *whole = *slot = arena_new(arena, Movement);
    is_locked |= annotations_find(&outline->function->attributes, SAYS_REQUIRES) ||
                 annotations_find(&outline->function->attributes, SAYS_REQUIRES_SHARED);
    Movement *after = arena_array(arena, Movement, outline->graph.block_count);
    Movement result = {0};
    for (uint32_t step = 0; step < 2 * outline->graph.block_count; step++) {
        uint32_t block = step % outline->graph.block_count;
        Movement movement = {0};
        vec_each(predecessor, &outline->graph.blocks[block].predecessors) {
            movement = either(movement, after[*predecessor]);
        }
        for (uint32_t i = outline->blocks[block].first_event; i < outline->blocks[block].end_event;
             i++) {
            Point point = {context, outline->events.items[i]};
            if (survey_own_locks(reducer->survey, point)) {
                movement = then(movement, movement_at(reducer, point, is_locked));
            }
        }
        after[block] = movement;
        result = either(result, movement);
    }
    return *whole = result;
}

static Side side_of_step(const Survey *survey, Point point) {
    static const Action actions[] = {
        [EVENT_READ] = ACTION_READ,       [EVENT_WRITE] = ACTION_WRITE,
        [EVENT_FREE] = ACTION_FREE,       [EVENT_SPAWN] = ACTION_CALL,
        [EVENT_JOIN] = ACTION_WAIT,       [EVENT_ACQUIRE] = ACTION_TAKE,
        [EVENT_RELEASE] = ACTION_RELEASE, [EVENT_AWAIT] = ACTION_WAIT,
    };
    return side_alone(survey->report->arena, point, survey_own_locks(survey, point),
                      actions[point.event->kind], point.event->spelling);
}

static void report_steps(Survey *survey, const Function *function, Movement movement) {
    Arena *arena = survey->report->arena;
    Side first = side_of_step(survey, movement.first);
    Side second = side_of_step(survey, movement.second);
    bool is_wait = movement.first.event->kind == EVENT_AWAIT;
    const char *when =
        is_wait ? arena_printf(arena, "while it waits at %s", location_brief(arena, &first.at))
                : arena_printf(arena, "between its steps at %s and %s",
                               location_brief(arena, &first.at), location_brief(arena, &second.at));
    Side declared = {function->at, ACTION_CALL, function->name};
    Finding finding = {RULE_ATOMICITY_VIOLATION, .confidence = CONFIDENCE_HIGH,
                       .subject = arena_printf(survey->arena, "atomic function %s", function->name),
                       .message = arena_printf(
                           arena, "`%s` is declared atomic, but another thread can interfere %s",
                           function->name, when)};
    survey_report(survey, finding,
                  is_wait ? (const Side *[]){&first, &declared, NULL}
                          : (const Side *[]){&second, &first, &declared, NULL});
}

void check_atomic_annotations(Survey *survey) {
    Reducer reducer = {survey};
    vec_each(context, &survey->analysis->contexts->items) {
        const Function *function = (*context)->outline->function;
        if (annotations_find(&function->attributes, SAYS_ATOMIC)) {
            Movement movement = movement_of(&reducer, *context, false);
            if (movement.first.event) {
                report_steps(survey, function, movement);
            }
        }
    }
}
