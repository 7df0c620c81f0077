// The rule `lock-misuse`, for a path that keeps a lock which the function's other paths release.
//
// A function may mean to return with the lock on some paths. So a leak is reported only if no
// caller releases it or, where the callers are not known, if the path does not look like a success.
#include "analyzer/annotations.h"
#include "analyzer/checks/rules.h"
#include "analyzer/passes/branches.h"
#include "base/text.h"

enum {
    CALLERS_SEARCHED = 3 // Levels.
};

typedef enum {
    FLOW_HOLDS = 1,
    FLOW_LACKS = 2,
    FLOW_MIXED = 3,
} Flow;

typedef struct {
    Survey *survey;
    const Context *context;
    DepartureVec departures;
    const Hold *lock;
    uint8_t *flows; // By block: a Flow, of the paths that leave it.
    bool also_strays;
} Inquiry;

static bool is_same_lock(const Hold *left, const Hold *right) {
    return left->symbol && right->symbol
               ? left->symbol == right->symbol
               : left->targets == right->targets && left->field == right->field;
}

static Flow flow_of(const Holdings *held, const Hold *lock) {
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        if (hold->kind == lock->kind && !hold->is_release && hold->is_certain &&
            is_same_lock(hold, lock)) {
            return FLOW_HOLDS;
        }
    }
    return holdings_find(held, lock) ? FLOW_MIXED : FLOW_LACKS;
}

// The last event of the context that releases what the context itself took, or NULL.
static const Event *find_release(const Inquiry *inquiry, const Loop *within) {
    const Outline *outline = inquiry->context->outline;
    for (uint32_t i = outline->events.count; i--;) {
        Point point = {inquiry->context, outline->events.items[i]};
        if ((!within || loop_contains(within, &outline->graph.blocks[point.event->block])) &&
            survey_releases(inquiry->survey, point, inquiry->lock) &&
            holdings_find(survey_own_locks(inquiry->survey, point), inquiry->lock)) {
            return point.event;
        }
    }
    return NULL;
}

static bool is_released_after(const Survey *survey, Point call, const Hold *lock, int levels);

static bool is_released_by_a_caller(const Survey *survey, const Context *context, const Hold *lock,
                                    int levels) {
    vec_each(call, &survey->callers[context->index]) {
        if (is_released_after(survey, *call, lock, levels)) {
            return true;
        }
    }
    return false;
}

static bool is_released_after(const Survey *survey, Point call, const Hold *lock, int levels) {
    Hold left = *lock;
    left.symbol = NULL; // It is the callee's.
    vec_each(event, &call.context->outline->events) {
        Point point = {call.context, *event};
        const Hold *hold = survey_releases(survey, point, &left)
                               ? holdings_find(survey_own_locks(survey, point), &left)
                               : NULL;
        // A release that follows the caller's own acquisition belongs to that.
        if (hold && !hold_is_taken_in(hold, call.context->outline)) {
            return true;
        }
    }
    return levels > 1 && is_released_by_a_caller(survey, call.context, &left, levels - 1);
}

static bool ranges_meet(Range left, Range right) {
    int64_t low = left.low > right.low ? left.low : right.low;
    int64_t high = left.high < right.high ? left.high : right.high;
    return low < high || (low == high && (low || !(left.excludes_zero || right.excludes_zero)));
}

// Whether an unknown caller could tell from the result that it now has the lock.
static bool looks_like_success(const Inquiry *inquiry, const Departure *leak) {
    const Outline *outline = inquiry->context->outline;
    const Type *result = outline->function->type->target;
    if (result->kind == TYPE_POINTER) {
        return leak->result.low != 0 || leak->result.high != 0;
    }
    uint32_t last_line = 0;
    bool is_distinct = result->kind != TYPE_VOID;
    vec_each(other, &inquiry->departures) {
        if (other->target == DEPARTURE_RETURNS &&
            flow_of(other->state, inquiry->lock) == FLOW_LACKS) {
            uint32_t line = outline->blocks[other->block].terminator->at.line;
            last_line = line > last_line ? line : last_line;
            is_distinct &= !ranges_meet(leak->result, other->result);
        }
    }
    return outline->blocks[leak->block].terminator->at.line > last_line ||
           (is_distinct && leak->result.low >= 0 && leak->result.high <= 1);
}

static const Symbol *tested_by(const Outline *outline, uint32_t block, const Event *event) {
    Term *condition = outline->blocks[block].operand;
    return condition && branch_controls(outline, block, event)
               ? term_as_test(condition).subject->symbol
               : NULL;
}

// Whether the lock is taken under a test of something, and released under another test of it.
static bool are_correlated(const Outline *outline, const Event *taken, const Event *release) {
    const FlowBlock *blocks = outline->graph.blocks;
    for (uint32_t second = release->block; second > taken->block;) {
        second = blocks[second].dominator;
        const Symbol *tested = second >= taken->block ? tested_by(outline, second, release) : NULL;
        for (uint32_t first = taken->block; tested && first;) {
            first = blocks[first].dominator;
            if (tested_by(outline, first, taken) == tested) {
                return true;
            }
        }
    }
    return false;
}

// A lock that a larger callee left held is that callee's to answer for.
static Confidence confidence_of(const Inquiry *inquiry, const Event *release) {
    const Outline *outline = inquiry->context->outline;
    const Event *taken = inquiry->lock->taken;
    if (inquiry->also_strays || !outline_has_event(outline, taken) ||
        (release && are_correlated(outline, taken, release))) {
        return CONFIDENCE_LOW;
    }
    return release && release->kind == EVENT_RELEASE ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
}

static void report_leak(const Inquiry *inquiry, uint32_t block, const char *how,
                        const Event *release) {
    Survey *survey = inquiry->survey;
    Arena *arena = survey->report->arena;
    const Outline *outline = inquiry->context->outline;
    const Hold *lock = inquiry->lock;
    const char *name = arena_strdup(arena, hold_name(arena, lock));
    const Event *taken = lock->taken;
    Side leaving = {outline->blocks[block].terminator->at, ACTION_KEEP, name};
    Side taking = {taken->source ? taken->source->at : outline->function->at, ACTION_TAKE, name};
    vec_push(arena, &leaving.path, (Frame){outline->function->name, leaving.at});
    const char *elsewhere = release && release->source
                                ? arena_printf(arena, ", though it unlocks it at %s",
                                               location_brief(arena, &release->source->at))
                                : "";
    Finding finding = {
        RULE_LOCK_MISUSE,
        .confidence = confidence_of(inquiry, release),
        .subject = arena_printf(survey->arena, "%s kept by %s", lock_subject(survey->arena, lock),
                                outline->function->name),
        .message = arena_printf(arena, "`%s` %s with `%s` still locked%s", outline->function->name,
                                how, name, elsewhere),
    };
    survey_report(survey, finding, (const Side *[]){&leaving, &taking, NULL});
}

// Where paths with the lock join others on the way to `block`: a `goto` or `continue` that skips
// the release.
static void report_skips(const Inquiry *inquiry, uint32_t block, const char *how,
                         const Event *release) {
    const FlowGraph *graph = &inquiry->context->outline->graph;
    if (inquiry->flows[block] == FLOW_HOLDS) {
        report_leak(inquiry, block, how, release);
        return;
    }
    bool *leads_there = arena_array(inquiry->survey->arena, bool, graph->block_count);
    leads_there[block] = true;
    for (bool grew = true; grew;) {
        grew = false;
        vec_each(way, &inquiry->departures) {
            if (way->target > (int32_t)way->block && leads_there[way->target] &&
                inquiry->flows[way->target] == FLOW_MIXED && !leads_there[way->block] &&
                flow_of(way->state, inquiry->lock) == FLOW_HOLDS) {
                leads_there[way->block] = grew = true;
            }
        }
    }
    bool is_reported = false;
    for (uint32_t i = 0; i < block; i++) {
        if (leads_there[i] && inquiry->flows[i] == FLOW_HOLDS) {
            report_leak(inquiry, i, how, release);
            is_reported = true;
        }
    }
    if (!is_reported) {
        report_leak(inquiry, block, how, release);
    }
}

static bool has_departure(const Inquiry *inquiry, int32_t target, uint32_t from, Flow flow) {
    vec_each(departure, &inquiry->departures) {
        if (departure->target == target && departure->block >= from &&
            flow_of(departure->state, inquiry->lock) == flow) {
            return true;
        }
    }
    return false;
}

static bool is_thread_entry(const Survey *survey, const Context *context) {
    vec_each(visit, &survey->visits[context->index]) {
        if (!(*visit)->caller && (*visit)->thread->kind == THREAD_SPAWNED) {
            return true;
        }
    }
    return false;
}

// Whether any function releases the lock without having taken it by name itself.
static bool is_ever_handed_back(const Survey *survey, const Hold *lock) {
    vec_each(context, &survey->analysis->contexts->items) {
        const Holdings *left = locksets_on_return(survey->locksets, *context);
        for (uint32_t i = 0; left && i < left->count; i++) {
            if (left->items[i].is_release && holds_may_alias(&left->items[i], lock) &&
                !survey->analysis->wrappers[(*context)->outline->index].locks) {
                return true;
            }
        }
    }
    return false;
}

// A function with no unlock at all, which does its work under the lock and whose callers are known.
static bool forgets_release(const Inquiry *inquiry) {
    Survey *survey = inquiry->survey;
    const Context *context = inquiry->context;
    const Event *taken = inquiry->lock->taken;
    bool works = false;
    vec_each(event, &context->outline->events) {
        works |= (*event)->index > taken->index && survey_contacts(survey, *event).count;
    }
    vec_each(visit, &survey->visits[context->index]) {
        works &=
            (*visit)->caller && (*visit)->thread->kind != THREAD_CALLERS && visit_is_sure(*visit);
    }
    return works && taken->kind == EVENT_ACQUIRE && outline_has_event(context->outline, taken) &&
           !is_released_by_a_caller(survey, context, inquiry->lock, 2 * CALLERS_SEARCHED) &&
           !is_ever_handed_back(survey, inquiry->lock);
}

static void check_returns(const Inquiry *inquiry) {
    Survey *survey = inquiry->survey;
    const Context *context = inquiry->context;
    const Event *release = find_release(inquiry, NULL);
    bool is_uneven = has_departure(inquiry, DEPARTURE_RETURNS, 0, FLOW_LACKS);
    // A thread that keeps a lock on some paths only has that from a callee, which is reported.
    bool ends_thread = is_thread_entry(survey, context) &&
                       (!is_uneven || hold_is_taken_in(inquiry->lock, context->outline));
    bool leaks = release ? is_uneven && !is_released_by_a_caller(survey, context, inquiry->lock,
                                                                 CALLERS_SEARCHED)
                         : forgets_release(inquiry);
    if (!ends_thread && !leaks) {
        return;
    }
    bool has_unknown_callers = false;
    vec_each(visit, &survey->visits[context->index]) {
        has_unknown_callers |= (*visit)->thread->kind == THREAD_CALLERS || (*visit)->is_guess;
    }
    vec_each(departure, &inquiry->departures) {
        if (departure->target == DEPARTURE_RETURNS &&
            flow_of(departure->state, inquiry->lock) == FLOW_HOLDS &&
            (ends_thread || !has_unknown_callers || !looks_like_success(inquiry, departure))) {
            report_skips(inquiry, departure->block,
                         ends_thread ? "can end its thread" : "can return", release);
        }
    }
}

// `again: lock(&m); if (...) goto again;`, where no turn that goes round releases it.
static bool retakes_in_each_turn(const Inquiry *inquiry, const Loop *loop) {
    const Event *taken = inquiry->lock->taken;
    return taken->kind == EVENT_ACQUIRE && taken->block == loop->header &&
           !event_has_trait(taken, TRAIT_MAY_FAIL) &&
           (taken->address->symbol->is_static ||
            term_root(taken->address)->kind == TERM_PARAMETER) &&
           symbol_base(taken->address->symbol)->kind != SYMBOL_ELEMENT &&
           !locksets_may_be_recursive(inquiry->survey->locksets, (Point){inquiry->context, taken});
}

static void check_loop(const Inquiry *inquiry) {
    const Outline *outline = inquiry->context->outline;
    const Event *taken = inquiry->lock->taken;
    const Loop *loop = outline_has_event(outline, taken) ? event_loop(outline, taken) : NULL;
    const Event *release = loop ? find_release(inquiry, loop) : NULL;
    Point taking = {inquiry->context, taken};
    if (!loop || !holdings_find(survey_own_locks(inquiry->survey, taking), inquiry->lock) ||
        !((release && has_departure(inquiry, (int32_t)loop->header, loop->header, FLOW_LACKS)) ||
          retakes_in_each_turn(inquiry, loop))) {
        return;
    }
    vec_each(departure, &inquiry->departures) {
        if (departure->target == (int32_t)loop->header && departure->block >= loop->header &&
            flow_of(departure->state, inquiry->lock) == FLOW_HOLDS) {
            report_skips(inquiry, departure->block, "can go round its loop again", release);
        }
    }
}

// A lock that is both kept on one path and released unheld on another is most likely taken and
// released under conditions whose link was missed.
static void check_lock(Inquiry *inquiry) {
    inquiry->flows =
        arena_array(inquiry->survey->arena, uint8_t, inquiry->context->outline->graph.block_count);
    inquiry->also_strays = false;
    vec_each(departure, &inquiry->departures) {
        const Holdings *held = departure->state;
        inquiry->flows[departure->block] |= flow_of(held, inquiry->lock);
        for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
            inquiry->also_strays |= hold->is_release && holds_may_alias(hold, inquiry->lock);
        }
    }
    check_loop(inquiry);
    check_returns(inquiry);
}

static bool may_leak(const Survey *survey, const Context *context) {
    const Holdings *left = locksets_on_return(survey->locksets, context);
    for (uint32_t i = 0; left && i < left->count; i++) {
        if (!left->items[i].is_release &&
            (!left->items[i].is_certain || is_thread_entry(survey, context) ||
             hold_is_taken_in(&left->items[i], context->outline))) {
            return true;
        }
    }
    vec_each(event, &context->outline->events) {
        const Holdings *held = (*event)->kind == EVENT_ACQUIRE || (*event)->kind == EVENT_CALL
                                   ? survey_own_locks(survey, (Point){context, *event})
                                   : NULL;
        for (uint32_t i = 0; held && i < held->count; i++) {
            if (held->items[i].taken == *event) {
                return true;
            }
        }
    }
    return false;
}

static void check_context(Survey *survey, const Context *context) {
    Arena *scratch = arena_create();
    Inquiry inquiry = {survey, context, locksets_retrace(scratch, survey->locksets, context)};
    Memo tried = {0};
    vec_each(departure, &inquiry.departures) {
        const Holdings *held = departure->state;
        for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
            if (lock_order_is_lock(survey->analysis->lock_order, hold) && hold->is_certain &&
                !hold->is_release && hold->taken->source && !hold_is_atomic_section(hold) &&
                memo_add(scratch, &tried, KEY(hold->taken), KEY(hold->targets))) {
                inquiry.lock = hold;
                check_lock(&inquiry);
            }
        }
    }
    arena_destroy(scratch);
}

void check_lock_leaks(Survey *survey) {
    vec_each(context, &survey->analysis->contexts->items) {
        const Function *function = (*context)->outline->function;
        if (function->is_defined && !function->is_system && !annotations_change_locks(function) &&
            may_leak(survey, *context)) {
            check_context(survey, *context);
        }
    }
}
