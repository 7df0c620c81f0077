// Suspected harm that needs no race: a free, or the store of a null pointer, that can come before a
// use; a read that can see another value; and a write that can split a thread's two accesses.
#include "witness/predict/suspects.h"

enum {
    NEARBY = 48,       // In nodes of one thread.
    NEARBY_WRITES = 8, // Of one cell.
    NEARBY_EVENTS = 8, // Between the read of a pointer and its use.
    LOWEST_POINTER = 1 << 16,
    OBJECT_SIZE = 4096,
};

static const Node *node_at(const Model *model, uint32_t index) {
    return &model->nodes.items[index];
}

// The nearest node of that thread, on or back from this one, that `lockset` does not keep out.
static uint32_t step_clear_of(const Model *model, uint32_t index, uint32_t lockset, int direction) {
    const Node *node = node_at(model, index);
    const IndexVec *own = &model->threads[node->thread];
    uint32_t position = node->position + (direction > 0);
    for (int steps = 0; steps < NEARBY && position && position < own->count; steps++) {
        if (!model_locksets_exclude(model, node_at(model, own->items[position])->lockset,
                                    lockset)) {
            return own->items[position];
        }
        position += (uint32_t)direction;
    }
    return NONE;
}

static void add_harm(Suspects *suspects, Rule rule, Goal goal) {
    if (goal.targets[0] != NONE && goal.targets[1] != NONE &&
        model_may_meet(suspects->model, goal.targets[0], goal.targets[1])) {
        suspects_add(suspects, rule, &goal);
    }
}

// The victim's thread stands at it, and the rival's just past it or just before it.
static void add_reversal(Suspects *suspects, Rule rule, uint32_t victim, uint32_t rival) {
    const Model *model = suspects->model;
    uint32_t stop =
        step_clear_of(model, rival, node_at(model, victim)->lockset, rival > victim ? 1 : -1);
    add_harm(suspects, rule, (Goal){{victim, stop}, 2, victim, rival, NONE});
}

static bool is_dereferenced(const Model *model, const Event *read) {
    const Event *end = model->trace->events.items + model->trace->events.count;
    if (read->size != sizeof(uint64_t) || read->value < LOWEST_POINTER) {
        return false;
    }
    for (const Event *next = read + 1; next < end && next <= read + NEARBY_EVENTS; next++) {
        if (next->thread == read->thread && next->object - read->value < OBJECT_SIZE) {
            return true;
        }
    }
    return false;
}

static uint32_t next_remote_write(const Model *model, const Use *use) {
    const Cell *cell = &model->cells.items[use->cell];
    uint32_t first = cell_first_write_from(model, cell, use->node);
    for (uint32_t i = first; i < cell->writes.count && i < first + NEARBY_WRITES; i++) {
        const Use *write = &model->uses.items[cell->writes.items[i]];
        if (node_at(model, write->node)->thread != node_at(model, use->node)->thread) {
            return cell->writes.items[i];
        }
    }
    return NONE;
}

static void add_other_values(Suspects *suspects, const Use *read) {
    const Model *model = suspects->model;
    bool is_pointer = is_dereferenced(model, node_at(model, read->node)->event);
    const Use *source = read->writer == NONE ? NULL : &model->uses.items[read->writer];
    if (source) {
        const Event *store = node_at(model, source->node)->event;
        bool was_null = !(store->flags & FLAG_NO_VALUE) && !store->value;
        add_reversal(suspects, is_pointer && was_null ? RULE_CRASH : RULE_ORDER_VIOLATION,
                     read->node, source->node);
    }
    uint32_t next = next_remote_write(model, read);
    const Use *write = next == NONE ? NULL : &model->uses.items[next];
    if (write && write->stored != read->seen &&
        !(node_at(model, write->node)->event->flags & FLAG_FREE)) {
        bool may_be_null = !model->values.items[write->stored].is_nonzero;
        add_reversal(suspects, is_pointer && may_be_null ? RULE_CRASH : RULE_ORDER_VIOLATION,
                     read->node, write->node);
    }
}

static bool is_protected(const Node *node) {
    return node->lockset || wire_is_atomic(node->event->kind);
}

// The thread's last use of the cell shortly before this one, or NULL.
static const Use *previous_use(const Model *model, const Use *use) {
    uint32_t index = model_previous(model, use->node);
    for (int steps = 0; steps < NEARBY && index != NONE; steps++) {
        const Node *node = node_at(model, index);
        if (node->use_count && model->uses.items[node->first_use].cell == use->cell) {
            return &model->uses.items[node->first_use];
        }
        index = node->event->kind == EVENT_WAKE ? NONE : model_previous(model, index);
    }
    return NULL;
}

// The rival's thread stands before all its work on the cell, since that would see other values.
static void add_split(Suspects *suspects, const Use *second) {
    const Model *model = suspects->model;
    uint32_t next =
        is_protected(node_at(model, second->node)) ? next_remote_write(model, second) : NONE;
    const Use *first = next == NONE ? NULL : previous_use(model, second);
    if (!first || first->seen == NONE || first->stored != NONE ||
        !is_protected(node_at(model, first->node)) ||
        (second->seen != NONE && second->stored != NONE)) {
        return;
    }
    const Use *write = &model->uses.items[next];
    const Use *start = previous_use(model, write);
    start = start && start->node > second->node ? start : write;
    uint32_t stop = step_clear_of(model, second->node, node_at(model, write->node)->lockset, -1);
    if (stop != NONE && stop > first->node &&
        node_at(model, first->node)->event->site != node_at(model, second->node)->event->site) {
        uint32_t other_stop =
            step_clear_of(model, start->node, node_at(model, second->node)->lockset, -1);
        add_harm(suspects, RULE_ATOMICITY_VIOLATION,
                 (Goal){{stop, other_stop}, 2, second->node, write->node, first->node});
    }
}

static void add_late_uses(Suspects *suspects, const Use *use) {
    const Model *model = suspects->model;
    const Cell *cell = &model->cells.items[use->cell];
    uint32_t last = cell->writes.count ? model->uses.items[vec_last(&cell->writes)].node : 0;
    if (last > use->node && node_at(model, last)->event->flags & FLAG_FREE) {
        add_reversal(suspects, RULE_USE_AFTER_FREE, use->node, last);
    }
}

void suspects_add_harms(Suspects *suspects) {
    const Model *model = suspects->model;
    vec_each(node, &model->nodes) {
        const Use *use = &model->uses.items[node->first_use];
        if (!node->use_count || event_may_be_signal_flag(node->event)) {
            continue;
        }
        add_late_uses(suspects, use);
        if (use->seen != NONE) {
            add_other_values(suspects, use);
        }
        add_split(suspects, use);
    }
}
