#include "analyzer/passes/start_gates.h"

enum {
    MOST_GATES = 64,
    DEEPEST_DESCENDANT = 4
};

typedef struct {
    const Thread *parent, *child;
    Hold hold;
    const Event *entrance; // The event of the child's entry function that takes it.
} Gate;

struct StartGates {
    Vec(Gate) items;
    uint64_t *behind; // By thread: the gates that were passed before it was started,
    uint64_t *inside; // and those that stay closed for all its life.
};

static bool keeps(const Holdings *held, const Hold *gate) {
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        if (hold->is_certain && hold->taken == gate->taken && hold->targets == gate->targets) {
            return true;
        }
    }
    return false;
}

// A parent that takes the lock again and again, or waits on it, lets earlier threads through.
static bool is_taken_once(const Start *start, const Hold *hold) {
    const Outline *outline = start->child->spawn.context->outline;
    return hold_is_taken_in(hold, outline) && !event_loop(outline, hold->taken) &&
           !outline_has_role(outline, ROLE_CONDITION_WAIT) && !start->child->spawn.context->repeats;
}

static bool is_gate(const Visits *visits, const Start *start, const Hold *hold) {
    vec_each(other, &visits->starts) {
        if (other->child == start->child &&
            (other->parent != start->parent || !keeps(other->held, hold))) {
            return false;
        }
    }
    return hold->kind == LOCK_MUTEX && !hold->is_shared && is_taken_once(start, hold);
}

static const Event *find_entrance(const Context *entry, const Hold *gate) {
    vec_each(event, &entry->outline->events) {
        if ((*event)->kind == EVENT_ACQUIRE && !event_has_trait(*event, TRAIT_MAY_FAIL) &&
            context_value(entry, (*event)->address) == gate->targets) {
            return *event;
        }
    }
    return NULL;
}

static StartGates *find_gates(Arena *arena, const Contexts *contexts, const Visits *visits) {
    StartGates *gates = arena_new(arena, StartGates);
    Memo seen = {0};
    vec_each(start, &visits->starts) {
        const Holdings *held = start->held;
        for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
            const Event *entrance = find_entrance(start->child->entries.items[0], hold);
            if (entrance && gates->items.count < MOST_GATES &&
                memo_add(arena, &seen, KEY(start->child), KEY(hold->targets)) &&
                contexts_is_unique(contexts, pointers_exact(hold->targets)) &&
                is_gate(visits, start, hold)) {
                vec_push(arena, &gates->items,
                         (Gate){start->parent, start->child, *hold, entrance});
            }
        }
    }
    return gates;
}

static bool comes_after_entrance(const Gate *gate, const Event *event) {
    return event_dominates(gate->child->entries.items[0]->outline, gate->entrance, event);
}

// The thread's ancestor, or itself, that `parent` starts; or NULL.
static const Thread *branch_below(const Overlap *overlap, const Thread *parent,
                                  const Thread *thread) {
    for (int depth = 0; depth < DEEPEST_DESCENDANT; depth++) {
        const Thread *above = overlap_parent(overlap, thread);
        if (!above || above == parent) {
            return above ? thread : NULL;
        }
        thread = above;
    }
    return NULL;
}

static bool is_started_behind(const Overlap *overlap, const Gate *gate, const Thread *thread) {
    const Thread *branch = branch_below(overlap, gate->child, thread);
    return branch && branch->spawn.context == gate->child->entries.items[0] &&
           comes_after_entrance(gate, branch->spawn.event);
}

static bool is_started_inside(const Visits *visits, const Overlap *overlap, const Gate *gate,
                              const Thread *thread) {
    const Thread *branch = branch_below(overlap, gate->parent, thread);
    vec_each(start, &visits->starts) {
        if (start->child == branch && !keeps(start->held, &gate->hold)) {
            return false;
        }
    }
    return branch && branch != gate->child;
}

StartGates *start_gates_find(Arena *arena, const Contexts *contexts, const Visits *visits,
                             const Overlap *overlap, const LentLocks *loans) {
    StartGates *gates = find_gates(arena, contexts, visits);
    gates->behind = arena_array(arena, uint64_t, visits->threads->items.count);
    gates->inside = arena_array(arena, uint64_t, visits->threads->items.count);
    for (uint32_t i = 0; i < gates->items.count; i++) {
        const Gate *gate = &gates->items.items[i];
        vec_each(thread, &visits->threads->items) {
            uint32_t index = (*thread)->index;
            bool is_inside = lent_locks_cover(loans, gate->parent, *thread, gate->hold.targets) &&
                             is_started_inside(visits, overlap, gate, *thread);
            gates->inside[index] |= (uint64_t)is_inside << i;
            gates->behind[index] |= (uint64_t)is_started_behind(overlap, gate, *thread) << i;
        }
    }
    return gates;
}

uint64_t start_gates_passed(const StartGates *gates, const Visit *visit, const Event *event) {
    uint64_t passed = gates->behind[visit->thread->index];
    for (uint32_t i = 0; i < gates->items.count; i++) {
        const Gate *gate = &gates->items.items[i];
        if (gate->child != visit->thread) {
            continue;
        }
        for (; visit->caller; visit = visit->caller) {
            event = visit->call;
        }
        passed |= (uint64_t)comes_after_entrance(gate, event) << i;
    }
    return passed;
}

uint64_t start_gates_closed(const StartGates *gates, const Thread *thread, const Holdings *held) {
    uint64_t closed = gates->inside[thread->index];
    for (uint32_t i = 0; i < gates->items.count; i++) {
        const Gate *gate = &gates->items.items[i];
        closed |= (uint64_t)(gate->parent == thread && keeps(held, &gate->hold)) << i;
    }
    return closed;
}
