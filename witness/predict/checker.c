#include "witness/predict/checker.h"

typedef struct {
    uint32_t done; // How many of its nodes.
    bool is_created, has_ended;
    uint64_t waiting_since; // The step of its condition wait.
    uint64_t round_awaited; // Of its barrier.
} ThreadState;

// A lock, semaphore, barrier or condition variable.
typedef struct {
    uint32_t owner, depth, readers;
    int64_t count;
    uint64_t round;
    uint64_t last_signal;
} Object;

typedef struct {
    Arena *arena;
    const Model *model;
    ThreadState *threads;
    IntMap object_of;
    uint32_t *contents; // For each cell, its value plus 1 once it is written.
    Vec(Object) objects;
    uint64_t step;
} Machine;

static Object *object_at(Machine *machine, uint64_t address) {
    uint32_t index =
        int_map_get_or_put(machine->arena, &machine->object_of, address, machine->objects.count);
    if (index == machine->objects.count) {
        vec_push(machine->arena, &machine->objects, (Object){0});
    }
    return &machine->objects.items[index];
}

static bool can_acquire(const Object *lock, const Event *event) {
    return lock->depth ? lock->owner == event->thread
                       : event->kind == EVENT_READ_LOCK || lock->readers == 0;
}

static const char *run_on_object(Machine *machine, const Event *event) {
    ThreadState *thread = &machine->threads[event->thread];
    Object *object = object_at(machine, event->object);
    bool is_allowed = true;
    switch (event->kind) {
    case EVENT_LOCK:
    case EVENT_READ_LOCK:
        is_allowed = can_acquire(object, event);
        object->owner = event->thread;
        *(event->kind == EVENT_LOCK ? &object->depth : &object->readers) += 1;
        return is_allowed ? NULL : "a lock is taken while another thread holds it";
    case EVENT_UNLOCK:
        object->readers -= !object->depth && object->readers;
        object->depth -= object->depth != 0;
        return NULL;
    case EVENT_WAIT:
        thread->waiting_since = machine->step;
        return NULL;
    case EVENT_SIGNAL:
    case EVENT_BROADCAST:
        object->last_signal = machine->step;
        return NULL;
    case EVENT_WAKE:
        is_allowed = !event->value || object->last_signal > thread->waiting_since;
        return is_allowed ? NULL : "a thread wakes that was not signalled";
    case EVENT_BARRIER_ARRIVE:
        thread->round_awaited = object->round + 1;
        object->count = (object->count + 1) % (int64_t)(event->value ? event->value : 1);
        object->round += object->count == 0;
        return NULL;
    case EVENT_BARRIER_LEAVE:
        return object->round >= thread->round_awaited ? NULL : "a thread leaves a barrier early";
    case EVENT_SEMAPHORE_WAIT:
    case EVENT_SEMAPHORE_POST:
        object->count += event->kind == EVENT_SEMAPHORE_POST ? 1 : -1;
        return object->count >= 0 ? NULL : "a semaphore is taken at zero";
    default:
        return NULL;
    }
}

static const char *run_on_memory(Machine *machine, const Node *node) {
    each_use(use, machine->model, node) {
        uint32_t written = machine->contents[use->cell];
        uint32_t value =
            written ? written - 1 : machine->model->cells.items[use->cell].initial_value;
        if (use->seen != NONE && use->seen != value) {
            return "a read sees another value than it did";
        }
        if (use->stored != NONE) {
            machine->contents[use->cell] = use->stored + 1;
        }
    }
    return NULL;
}

static const char *run_node(Machine *machine, const Node *node) {
    const Event *event = node->event;
    ThreadState *thread = &machine->threads[node->thread];
    machine->step++;
    if (!thread->is_created || node->position != thread->done++) {
        return "a thread runs out of its own order";
    }
    if (event->flags & FLAG_FAILED) {
        return NULL;
    }
    if (event->kind == EVENT_CREATE) {
        machine->threads[event->object].is_created = true;
    }
    thread->has_ended = event->kind == EVENT_END;
    if (event->kind == EVENT_JOIN && !machine->threads[event->object].has_ended) {
        return "a thread is joined before it ends";
    }
    if (wire_is_annotation(event->kind)) {
        return NULL;
    }
    return wire_touches_memory(event->kind) ? run_on_memory(machine, node)
                                            : run_on_object(machine, event);
}

// A semaphore starts with whatever the trace shows in it that no recorded post put there.
static void fill_semaphores(Machine *machine) {
    IntMap posted = {0};
    vec_each(node, &machine->model->nodes) {
        const Event *event = node->event;
        bool is_post = event->kind == EVENT_SEMAPHORE_POST;
        if ((is_post || event->kind == EVENT_SEMAPHORE_WAIT) && !(event->flags & FLAG_FAILED)) {
            uint32_t expected = 0;
            int_map_get(&posted, event->object, &expected);
            object_at(machine, event->object)->count +=
                event->value > expected ? (int64_t)(event->value - expected) : 0;
            int_map_put(machine->arena, &posted, event->object,
                        (uint32_t)(is_post ? event->value + 1 : event->value - 1));
        }
    }
}

static const char *check_goal(Machine *machine, Rule rule, const Goal *goal) {
    const Node *nodes = machine->model->nodes.items;
    for (uint32_t i = 0; i < goal->count; i++) {
        const Node *node = &nodes[goal->targets[i]];
        if (machine->threads[node->thread].done != node->position) {
            return "a thread does not stand at its target";
        }
        if (rule == RULE_DEADLOCK &&
            can_acquire(object_at(machine, node->event->object), node->event)) {
            return "a thread of the cycle is not blocked";
        }
    }
    const Event *left = nodes[goal->targets[0]].event;
    const Event *right = nodes[goal->targets[1]].event;
    bool conflicts = left->thread != right->thread && wire_kinds_race(left->kind, right->kind) &&
                     left->object < right->object + right->size &&
                     right->object < left->object + left->size;
    return rule != RULE_DATA_RACE || conflicts ? NULL : "the accesses do not conflict";
}

const char *witness_check(const Model *model, Rule rule, const Goal *goal, const IndexVec *order) {
    Machine machine = {arena_create(), model};
    machine.threads = arena_array(machine.arena, ThreadState, model->thread_count);
    machine.contents = arena_array(machine.arena, uint32_t, model->cells.count);
    for (uint32_t i = 0; i < model->thread_count; i++) {
        const TraceThread *thread = &model->trace->threads.items[i];
        machine.threads[i] =
            (ThreadState){.is_created = !i || thread->was_created, thread->had_ended};
    }
    if (model->has_semaphores) {
        fill_semaphores(&machine);
    }
    const char *flaw = NULL;
    for (uint32_t i = 0; i < order->count && !flaw; i++) {
        flaw = run_node(&machine, &model->nodes.items[order->items[i]]);
    }
    flaw = flaw ? flaw : check_goal(&machine, rule, goal);
    arena_destroy(machine.arena);
    return flaw;
}
