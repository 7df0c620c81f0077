#include "analyzer/checks/lazy_set_up.h"

enum {
    DEEPEST_CALL = 2
};

// The acquisition just before the test that leads to the access, if that is all that does.
static const Event *find_gate(const Access *access) {
    const Visit *visit = access->visit;
    const Event *event = access->event;
    while (visit->caller && !visit->context->outline->is_first_use[event->block]) {
        event = visit->call;
        visit = visit->caller;
    }
    const Outline *outline = visit->context->outline;
    const Event *taken = access->held->items[access->held->count - 1].taken;
    bool is_own = outline_has_event(outline, taken);
    return is_own && !outline->is_first_use[taken->block] ? taken : NULL;
}

static bool leads_through(Point point, const Event *gate, int depth) {
    ContextVec callees = context_callees(point.context, point.event);
    if (point.event == gate || point.event->kind != EVENT_CALL || callees.count != 1 ||
        depth == DEEPEST_CALL) {
        return point.event == gate;
    }
    vec_each(event, &callees.items[0]->outline->events) {
        if (leads_through((Point){callees.items[0], *event}, gate, depth + 1)) {
            return true;
        }
    }
    return false;
}

static bool has_passed(const Access *access, const Event *gate) {
    const Event *last = access->event;
    for (const Visit *visit = access->visit; visit; last = visit->call, visit = visit->caller) {
        const Outline *outline = visit->context->outline;
        for (uint32_t i = 0; i < last->index; i++) {
            const Event *event = outline->events.items[i];
            if (leads_through((Point){visit->context, event}, gate, 0) &&
                event_dominates(outline, event, last)) {
                return true;
            }
        }
    }
    return false;
}

bool is_set_up_lazily(Judge *judge, const AccessGroup *set_up, const AccessGroup *use) {
    const Access *first = set_up->accesses.items[0];
    const Event *gate =
        set_up->circumstances->is_first_use && first->held->count ? find_gate(first) : NULL;
    if (!gate || use->circumstances->writes) {
        return false;
    }
    void **slot =
        memo_slot(judge->arena, &judge->lazy_set_ups, KEY(gate), KEY(use->accesses.items));
    if (!*slot) {
        bool have_all_passed = true;
        for (uint32_t i = 0; have_all_passed && i < use->accesses.count; i++) {
            have_all_passed = has_passed(use->accesses.items[i], gate);
        }
        *slot = have_all_passed ? (void *)gate : slot;
    }
    return *slot == gate;
}
