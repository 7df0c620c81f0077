// The rule `atomicity-violation`: a value is read under a lock or atomically, and is then written
// in another critical section, because of what was read or from it, without being looked at again.
//
// A check holds if only one thread ever acts on it, so the write must be one that two can be at.
#include "analyzer/checks/readings.h"
#include "analyzer/checks/rules.h"
#include "analyzer/passes/branches.h"
#include "base/text.h"

enum {
    DEEPEST_CALL = 2,
    FARTHEST_ACT = 200, // In events, from the check.
    MOST_RIVALS = 64,
};

// A write that some event of the checked context leads to.
typedef struct {
    Point write;
    const Event *via;
    bool is_stale; // It stores what was computed from the reading.
    bool is_harmless;
} Act;

typedef struct {
    Survey *survey;
    const Context *context;
    Reading reading;
} Inquiry;

static bool is_synchronised(const Survey *survey, Point point) {
    const Holdings *held = survey_own_locks(survey, point);
    for (uint32_t i = 0; held && i < held->count; i++) {
        if (held->items[i].is_certain && held->items[i].kind != LOCK_ONCE) {
            return true;
        }
    }
    return point.event->is_atomic;
}

static bool looks_again(const Event *event) {
    return event_is_access(event) && event->result &&
           (event->result->is_decisive || event->result->tests);
}

// Rules out most accesses before their addresses are put in the caller's terms.
static bool may_touch(const Reading *reading, const Event *access) {
    const Field *wanted = reading->load.event->address->field;
    const Field *field = access->address->field;
    return (access->kind == EVENT_WRITE || looks_again(access)) &&
           (!wanted || !field || wanted == field);
}

typedef struct {
    Point write;
    bool looks;
} Effect;

// What an event does to the place, which is a symbol of the checked context. `calls` lead from
// there.
static void find_effect(const Inquiry *inquiry, Point point, const Event **calls, int depth,
                        Effect *effect) {
    const Event *event = point.event;
    if (event_is_access(event)) {
        if (!may_touch(&inquiry->reading, event)) {
            return;
        }
        const Symbol *place = event->address->symbol;
        for (int i = depth; i--;) {
            place = symbol_at_call(inquiry->survey->analysis->outlines, calls[i], place);
        }
        if (place == inquiry->reading.place) {
            effect->looks |= looks_again(event);
            effect->write =
                event->kind == EVENT_WRITE && !effect->write.event ? point : effect->write;
        }
        return;
    }
    ContextVec callees = context_callees(point.context, event);
    if (event->kind != EVENT_CALL || callees.count != 1 || depth == DEEPEST_CALL ||
        callees.items[0]->outline->events.count > FARTHEST_ACT) {
        return;
    }
    calls[depth] = event;
    vec_each(inner, &callees.items[0]->outline->events) {
        if (callees.items[0]->is_live[(*inner)->block]) {
            find_effect(inquiry, (Point){callees.items[0], *inner}, calls, depth + 1, effect);
        }
    }
}

static Effect effect_of(const Inquiry *inquiry, const Event *event) {
    const Event *calls[DEEPEST_CALL];
    Effect effect = {0};
    find_effect(inquiry, (Point){inquiry->context, event}, calls, 0, &effect);
    return effect;
}

static bool is_update(Point write) {
    const Term *value = write.event->value;
    return write.event->result ||
           (value && value->kind == TERM_OPERATION && value->left->kind == TERM_LOAD &&
            value->left->left == write.event->address);
}

// A write that can come between: for a stale value any, else the same act in another thread.
static const Access *find_rival(Survey *survey, const Act *act, Verdict *best) {
    const Access *rival = NULL;
    ContactVec contacts = survey_contacts(survey, act->write.event);
    for (uint32_t i = 0; i < contacts.count && i < MOST_RIVALS; i++) {
        const Contact *own = &contacts.items[i];
        uint32_t count = act->is_stale ? own->cell->groups.count : contacts.count;
        for (uint32_t j = 0;
             own->access->visit->context == act->write.context && j < count && j < MOST_RIVALS;
             j++) {
            const AccessGroup *other =
                act->is_stale ? own->cell->groups.items[j] : contacts.items[j].group;
            if (!other->circumstances->writes || other->circumstances->frees ||
                (!act->is_stale && contacts.items[j].cell != own->cell)) {
                continue;
            }
            Verdict verdict = survey_judge_unguarded(survey, own->cell, own->group, other);
            if (verdict > *best) {
                *best = verdict;
                rival = act->is_stale ? other->accesses.items[0] : contacts.items[j].access;
            }
        }
    }
    return rival;
}

// The side at `point`, which `via` leads to from the visit.
static Side side_at(const Inquiry *inquiry, const Visit *visit, const Event *via, Point point) {
    Survey *survey = inquiry->survey;
    Arena *arena = survey->report->arena;
    Moment moment;
    survey_moment(survey, visit, via, &moment);
    Visit inner = {visit->thread, point.context, visit, via};
    if (via != point.event) {
        const Holdings *own = survey_own_locks(survey, point);
        moment = (Moment){&inner, point.event, own && own->count ? own : moment.held};
    }
    return side_in_full(arena, &moment,
                        point.event->kind == EVENT_READ ? ACTION_READ : ACTION_WRITE,
                        point.event->spelling);
}

static void report_act(const Inquiry *inquiry, const Visit *visit, const Act *act,
                       const Access *rival, Confidence confidence) {
    Survey *survey = inquiry->survey;
    Arena *arena = survey->report->arena;
    Side acting = side_at(inquiry, visit, act->via, act->write);
    Side checking = side_at(inquiry, visit, inquiry->reading.via, inquiry->reading.load);
    const char *subject =
        cell_subject(survey->arena, survey_contacts(survey, act->write.event).items[0].cell);
    const char *gap = checking.held.count ? arena_printf(arena, "`%s` is released in between",
                                                         vec_last(&checking.held).name)
                                          : "these are two separate atomic steps";
    Finding finding = {
        RULE_ATOMICITY_VIOLATION,
        .confidence = confidence,
        .subject = subject,
        .message = arena_printf(
            arena,
            "`%s` is %s at %s and then %s at %s, but %s, so %s `%s` thread "
            "can change it first",
            acting.object ? acting.object : subject, act->is_stale ? "read" : "checked",
            location_brief(arena, &checking.at), act->is_stale ? "written back" : "changed",
            location_brief(arena, &acting.at), gap,
            same_string(thread_name(rival->visit->thread), acting.thread) ? "another" : "the",
            thread_name(rival->visit->thread)),
    };
    survey_report(survey, finding, (const Side *[]){&acting, &checking, NULL});
}

static bool races(Survey *survey, const Event *access) {
    ContactVec contacts = survey_contacts(survey, access);
    for (uint32_t i = 0; i < contacts.count && i < MOST_RIVALS; i++) {
        const Contact *own = &contacts.items[i];
        for (uint32_t j = 0; j < own->cell->groups.count && j < MOST_RIVALS; j++) {
            if (conflict_judge(&survey->judge, own->cell, own->group, own->cell->groups.items[j]) >=
                VERDICT_IF_GUARDED) {
                return true;
            }
        }
    }
    return false;
}

// Whether a loop before the event waits until the place shows this thread's turn.
static bool has_awaited_turn(const Inquiry *inquiry, const Event *event) {
    const Outline *outline = inquiry->context->outline;
    for (uint32_t i = 0; i < event->index; i++) {
        const Event *read = outline->events.items[i];
        const Term *test = outline->blocks[read->block].operand;
        const Loop *loop = event_loop(outline, read);
        if (read->kind == EVENT_READ && read->address->symbol == inquiry->reading.place && test &&
            test->kind == TERM_OPERATION && test->operation == OPERATOR_NOT_EQUAL &&
            test->left->kind != TERM_CONSTANT && test->right->kind != TERM_CONSTANT &&
            branch_leaves_loop(outline, read->block, loop) &&
            !loop_contains(loop, &outline->graph.blocks[event->block])) {
            return true;
        }
    }
    return false;
}

// A visit in which no lock is held from the reading to the act, or NULL.
static const Visit *find_gap(const Inquiry *inquiry, const Act *act) {
    vec_each(visit, &inquiry->survey->visits[inquiry->context->index]) {
        if (visit_is_sure(*visit) &&
            !survey_holds_throughout(inquiry->survey, *visit, inquiry->reading.via, act->via)) {
            return *visit;
        }
    }
    return NULL;
}

static void judge_act(const Inquiry *inquiry, const Act *act) {
    Survey *survey = inquiry->survey;
    if (!is_synchronised(survey, act->write) &&
        !is_synchronised(survey, (Point){inquiry->context, act->via})) {
        return; // That is a data race, if anything.
    }
    const Visit *visit = find_gap(inquiry, act);
    Verdict verdict = VERDICT_SAFE;
    const Access *rival = visit ? find_rival(survey, act, &verdict) : NULL;
    if (rival && races(survey, inquiry->reading.load.event)) {
        return; // The locks differ, which is the cause to report.
    }
    bool is_counting = act->is_stale || is_update(act->write);
    if (rival) {
        bool is_likely =
            verdict == VERDICT_LIKELY ||
            (verdict == VERDICT_IF_GUARDED && is_counting && visit->thread->kind != THREAD_CALLERS);
        is_likely &= !act->is_harmless && !has_awaited_turn(inquiry, act->via);
        report_act(inquiry, visit, act, rival, is_likely ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
    }
}

static bool is_usable(const Inquiry *inquiry) {
    const Reading *reading = &inquiry->reading;
    return reading->place && is_synchronised(inquiry->survey, reading->load) &&
           survey_contacts(inquiry->survey, reading->load.event).count &&
           !effect_of(inquiry, reading->via).write.event;
}

// Acts that do no harm if two threads both make them.
static bool is_harmless(const Inquiry *inquiry, uint32_t branch, const Act *act) {
    const Outline *outline = inquiry->context->outline;
    const Event *write = act->write.event;
    const Loop *loop = outline->graph.blocks[branch].loop;
    if (!write->value) {
        return false;
    }
    // `while (!stopped()) { ... stop(); }`
    bool ends_loop =
        (write->value->kind == TERM_CONSTANT || write->value->kind == TERM_PARAMETER) &&
        branch_leaves_loop(outline, branch, loop) &&
        loop_contains(loop, &outline->graph.blocks[act->via->block]);
    // `if (!memo[n]) memo[n] = compute(n);`
    bool is_memo = write->address->kind == TERM_ELEMENT && !write->value->pointee &&
                   write->value->kind != TERM_CONSTANT && write->value->kind != TERM_PARAMETER &&
                   write->value->kind != TERM_LOAD && !is_update(act->write) &&
                   term_as_test(outline->blocks[branch].operand).subject->kind != TERM_OPERATION;
    return ends_loop || is_memo;
}

// Anything that looks at the place again, or changes it, ends the reach of the check.
static void follow_check(const Inquiry *inquiry, uint32_t branch) {
    const Outline *outline = inquiry->context->outline;
    uint32_t first = inquiry->reading.via->index + 1;
    for (uint32_t i = first; i < outline->events.count && i < first + FARTHEST_ACT; i++) {
        const Event *event = outline->events.items[i];
        Effect effect =
            inquiry->context->is_live[event->block] ? effect_of(inquiry, event) : (Effect){0};
        if (effect.write.event && !effect.looks && branch_controls(outline, branch, event)) {
            Act act = {effect.write, event};
            act.is_harmless = is_harmless(inquiry, branch, &act);
            judge_act(inquiry, &act);
        }
        if (effect.looks || effect.write.event) {
            return;
        }
    }
}

static void check_stored_values(Survey *survey, const Context *context, const Event *event,
                                ReadingVec *readings) {
    readings->count = 0;
    const Outlines *outlines = survey->analysis->outlines;
    // A pointer that is put back where it was taken from is a node being queued again.
    if (event->kind == EVENT_WRITE && !event->result &&
        !(event->value && event->value->pointee && event->value->kind != TERM_ELEMENT)) {
        readings_find(survey->arena, outlines, context, event->value, readings);
    }
    for (uint32_t i = 0; event->kind == EVENT_CALL && i < event->arguments.count; i++) {
        if (event->arguments.items[i]->kind == TERM_OPERATION) {
            readings_find(survey->arena, outlines, context, event->arguments.items[i], readings);
        }
    }
    vec_each(reading, readings) {
        Inquiry inquiry = {survey, context, *reading};
        if (!is_usable(&inquiry)) {
            continue;
        }
        Effect effect = effect_of(&inquiry, event);
        const Term *stored = effect.write.event ? effect.write.event->value : NULL;
        if (stored && !effect.looks &&
            (effect.write.event == event || stored->kind == TERM_PARAMETER)) {
            judge_act(&inquiry, &(Act){effect.write, event, .is_stale = true});
        }
    }
}

void check_atomicity(Survey *survey) {
    ReadingVec readings = {0};
    vec_each(item, &survey->analysis->contexts->items) {
        const Context *context = *item;
        const Outline *outline = context->outline;
        for (uint32_t block = 0; block < outline->graph.block_count; block++) {
            readings.count = 0;
            if (context->is_live[block] && !outline->blocks[block].returns) {
                readings_find(survey->arena, survey->analysis->outlines, context,
                              outline->blocks[block].operand, &readings);
            }
            vec_each(reading, &readings) {
                Inquiry inquiry = {survey, context, *reading};
                if (is_usable(&inquiry)) {
                    follow_check(&inquiry, block);
                }
            }
        }
        vec_each(event, &outline->events) {
            if (context->is_live[(*event)->block]) {
                check_stored_values(survey, context, *event, &readings);
            }
        }
    }
}
