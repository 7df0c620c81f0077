#include "analyzer/checks/raised_flags.h"

#include "analyzer/checks/readings.h"
#include "analyzer/passes/branches.h"

enum {
    MOST_ACCESSES = 16 // Of a group.
};

static bool is_locked(const Judge *judge, Point point) {
    const Holdings *own = locksets_effect(judge->locksets, point);
    return own && own->count && own->items[own->count - 1].is_certain &&
           !own->items[own->count - 1].is_release;
}

// Whether the write raises a flag that speaks for this access: for its object, or for its only run.
static bool raises_after(Judge *judge, const Access *access, const Event *write) {
    const Context *context = access->visit->context;
    const Event *event = access->event;
    if (write->kind != EVENT_WRITE || write->is_atomic || !write->value ||
        write->value->kind != TERM_CONSTANT || !write->value->number ||
        !event_dominates(context->outline, event, write) ||
        !is_locked(judge, (Point){context, write})) {
        return false;
    }
    const Term *root = term_root(event->address);
    bool is_own_flag =
        root->symbol == term_root(write->address)->symbol && root->kind != TERM_GLOBAL;
    const Loop *loop = event_loop(context->outline, event);
    if (loop && loop_contains(loop, &context->outline->graph.blocks[write->block])) {
        return is_own_flag && loop_contains(loop, &context->outline->graph.blocks[root->block]);
    }
    return is_own_flag || !context->repeats;
}

static bool reads_flag(Judge *judge, const Visit *visit, const Term *subject, Point flag) {
    ReadingVec readings = {0};
    readings_find(judge->arena, judge->outlines, visit->context, subject, &readings);
    vec_each(reading, &readings) {
        const Event *read = reading->load.event;
        if (!read->is_atomic && (visit->held->count || is_locked(judge, reading->load)) &&
            pointers_overlap(context_value(reading->load.context, read->address),
                             context_value(flag.context, flag.event->address))) {
            return true;
        }
    }
    return false;
}

// Whether the way into the block is open once the flag is raised, and shut while it is zero.
static bool is_opened_by(Judge *judge, const Visit *visit, uint32_t index, Point flag) {
    const Outline *outline = visit->context->outline;
    Test test = test_on_entry(outline, index);
    Range raised = range_of(flag.event->value->number);
    Range lowered = range_of(0);
    return test.subject && test.subject->kind != TERM_OPERATION && range_assume(&raised, test) &&
           !range_assume(&lowered, test) && reads_flag(judge, visit, test.subject, flag);
}

static bool has_seen(Judge *judge, const Access *access, Point flag) {
    const Event *event = access->event;
    for (const Visit *visit = access->visit; visit; event = visit->call, visit = visit->caller) {
        const FlowBlock *blocks = visit->context->outline->graph.blocks;
        for (uint32_t block = event->block; block; block = blocks[block].dominator) {
            if (is_opened_by(judge, visit, block, flag)) {
                return true;
            }
        }
        if (visit->has_other_callers) {
            break;
        }
    }
    return false;
}

// The last flag that follows all accesses of the group, or NULL.
static const Event *flag_after(Judge *judge, const AccessGroup *group) {
    void **slot = memo_slot(judge->arena, &judge->raised_flags, KEY(group->accesses.items));
    const Outline *outline = group->accesses.items[0]->visit->context->outline;
    for (uint32_t i = outline->events.count; !*slot && i--;) {
        bool follows_all = true;
        for (uint32_t j = 0; follows_all && j < group->accesses.count; j++) {
            const Access *access = group->accesses.items[j];
            follows_all = access->visit->context->outline == outline &&
                          raises_after(judge, access, outline->events.items[i]);
        }
        *slot = follows_all ? outline->events.items[i] : NULL;
    }
    *slot = *slot ? *slot : slot;
    return *slot == slot ? NULL : *slot;
}

bool is_announced_by_flag(Judge *judge, const AccessGroup *before, const AccessGroup *after) {
    if (before->accesses.count > MOST_ACCESSES || after->accesses.count > MOST_ACCESSES) {
        return false;
    }
    Point flag = {before->accesses.items[0]->visit->context, flag_after(judge, before)};
    for (uint32_t i = 0; flag.event && i < after->accesses.count; i++) {
        if (!has_seen(judge, after->accesses.items[i], flag)) {
            return false;
        }
    }
    return flag.event != NULL;
}
