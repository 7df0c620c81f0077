// The last stage of a model: the edges between threads, and the vector clocks that sum them up.
#include "witness/predict/model.h"

#include <string.h>

#include "witness/predict/memory.h"
#include "witness/predict/sections.h"

// Past this many words of clocks, later nodes are left out.
static const uint64_t most_clock_words = 120000000;

// Posts or arrivals that are not yet matched.
typedef struct {
    IndexVec nodes;
    uint32_t taken;
} Queue;

typedef struct {
    uint32_t last_wait;
    IndexVec needs;          // For its next node.
    IndexVec needs_to_leave; // For when it leaves its barrier.
    const uint32_t *clock, *past;
} ThreadOrder;

typedef struct {
    Arena *arena, *scratch;
    Model *model;
    ThreadOrder *threads;
    IndexVec serials; // The node of each synchronisation operation.
    IntMap queue_of;
    Vec(Queue) queues;
    IntMap last_of;        // A once or a pipe, to the node that completed or last fed it.
    uint32_t last_node[2]; // The last output, and the last of another thread than that one's.
    uint64_t clock_words;
} Ordering;

static void need(Ordering *order, uint32_t index, uint32_t source) {
    Model *model = order->model;
    Node *node = &model->nodes.items[index];
    if (source != NONE && model->nodes.items[source].thread != node->thread &&
        !(node->edge_count && vec_last(&model->edges) == source)) {
        vec_push(order->arena, &model->edges, source);
        node->edge_count++;
    }
}

static void need_all(Ordering *order, uint32_t index, IndexVec *sources) {
    vec_each(source, sources) {
        need(order, index, *source);
    }
    sources->count = 0;
}

static uint32_t node_of_serial(const Ordering *order, uint64_t serial) {
    return serial && serial <= order->serials.count ? order->serials.items[serial - 1] : NONE;
}

static Queue *queue_of(Ordering *order, uint64_t object) {
    uint32_t index =
        int_map_get_or_put(order->scratch, &order->queue_of, object, order->queues.count);
    if (index == order->queues.count) {
        vec_push(order->scratch, &order->queues, (Queue){0});
    }
    return &order->queues.items[index];
}

// A wait first uses up what the semaphore started with, and then each post in turn.
static void order_semaphore(Ordering *order, uint32_t index, const Event *event) {
    Queue *posts = queue_of(order, event->object);
    uint32_t waiting = posts->nodes.count - posts->taken;
    if (event->value < waiting) { // It was initialised again.
        waiting = (uint32_t)event->value;
        posts->taken = posts->nodes.count - waiting;
    }
    if (event->kind == EVENT_SEMAPHORE_POST) {
        vec_push(order->scratch, &posts->nodes, index);
    } else if (waiting && event->value == waiting) {
        need(order, index, posts->nodes.items[posts->taken++]);
    }
}

static void order_arrival(Ordering *order, uint32_t index, const Event *event) {
    IndexVec *arrivals = &queue_of(order, event->object)->nodes;
    vec_push(order->scratch, arrivals, index);
    if (arrivals->count >= event->value) {
        vec_each(arrival, arrivals) {
            ThreadOrder *thread = &order->threads[order->model->nodes.items[*arrival].thread];
            vec_append(order->scratch, &thread->needs_to_leave, arrivals);
        }
        arrivals->count = 0;
    }
}

// Which socket feeds which is not known, so such input needs the last output of another thread.
static void order_input(Ordering *order, uint32_t index, const Event *event) {
    uint32_t source = order->last_node[0];
    if (!event->object && order->model->trace->has_free_sockets) {
        return;
    }
    if (event->object) {
        source = NONE;
        int_map_get(&order->last_of, event->object, &source);
    } else if (source != NONE && order->model->nodes.items[source].thread == event->thread) {
        source = order->last_node[1];
    }
    need(order, index, source);
}

static void order_output(Ordering *order, uint32_t index, const Event *event) {
    uint32_t last = order->last_node[0];
    if (last != NONE && order->model->nodes.items[last].thread != event->thread) {
        order->last_node[1] = last;
    }
    order->last_node[0] = index;
    int_map_put(order->scratch, &order->last_of, event->object, index);
}

// An address has the last release of each thread.
static void order_release(Ordering *order, uint32_t index, const Event *event) {
    IndexVec *releases = &queue_of(order, ~event->object)->nodes;
    vec_each(release, releases) {
        if (order->model->nodes.items[*release].thread == event->thread) {
            *release = index;
            return;
        }
    }
    vec_push(order->scratch, releases, index);
}

static void order_acquire(Ordering *order, uint32_t index, const Event *event) {
    uint32_t queue = 0;
    if (int_map_get(&order->queue_of, ~event->object, &queue)) {
        vec_each(release, &order->queues.items[queue].nodes) {
            need(order, index, *release);
        }
    }
}

static void order_success(Ordering *order, uint32_t index, const Event *event) {
    Model *model = order->model;
    ThreadOrder *thread = &order->threads[event->thread];
    uint32_t other = NONE;
    switch (event->kind) {
    case EVENT_CREATE:
    case EVENT_CANCEL:
        vec_push(order->scratch, &order->threads[event->object].needs, index);
        break;
    case EVENT_JOIN:
        if (model->threads[event->object].count &&
            vec_last(&model->threads[event->object]) < index) {
            need(order, index, vec_last(&model->threads[event->object]));
        }
        break;
    case EVENT_WAIT:
        thread->last_wait = index;
        break;
    case EVENT_WAKE:
        if ((other = node_of_serial(order, event->value)) != NONE) {
            need(order, index, other);
            vec_push(order->arena, &model->guards, (Guard){index, thread->last_wait, other});
        }
        break;
    case EVENT_SEMAPHORE_WAIT:
    case EVENT_SEMAPHORE_POST:
        model->has_semaphores = true;
        order_semaphore(order, index, event);
        break;
    case EVENT_BARRIER_ARRIVE:
        order_arrival(order, index, event);
        break;
    case EVENT_BARRIER_LEAVE:
        need_all(order, index, &thread->needs_to_leave);
        break;
    case EVENT_ONCE:
        int_map_get(&order->last_of, event->object, &other);
        need(order, index, other);
        break;
    case EVENT_ONCE_DONE:
        int_map_put(order->scratch, &order->last_of, event->object, index);
        break;
    case NOTE_RELEASE:
        order_release(order, index, event);
        break;
    case NOTE_ACQUIRE:
    case EVENT_ATOMIC_LOAD:
        order_acquire(order, index, event);
        break;
    case EVENT_INPUT:
        order_input(order, index, event);
        break;
    case EVENT_OUTPUT:
        order_output(order, index, event);
        break;
    default:
        break;
    }
}

// An unlock or a failed try needs the acquire, which may be another thread's.
static void order_by_section(Ordering *order, uint32_t index) {
    Model *model = order->model;
    Node *node = &model->nodes.items[index];
    const Section *section = &model->sections.items[node->section];
    need(order, index, section->acquire);
    if (node->event->flags & FLAG_FAILED) {
        node->section = NONE;
        if (section->release != NONE) {
            vec_push(order->arena, &model->guards, (Guard){index, index, section->release});
        }
    }
}

// A read whose value only one thread ever stores must follow that thread's first such store.
static void order_by_values(Ordering *order, uint32_t index) {
    const Model *model = order->model;
    each_use(use, model, &model->nodes.items[index]) {
        const Value *value = use->seen == NONE ? NULL : &model->values.items[use->seen];
        if (value && !value->has_many_threads) {
            need(order, index, value->first_writer);
        }
    }
}

// `*clock` is shared with earlier nodes until `*own` holds a copy.
static void join_clock(Ordering *order, const uint32_t **clock, uint32_t **own, const Node *source,
                       const uint32_t *source_clock) {
    if (source->thread < (*clock)[0] && source->position < (*clock)[1 + source->thread]) {
        return;
    }
    uint32_t length = source_clock[0] > source->thread ? source_clock[0] : source->thread + 1;
    if (!*own || length > (*own)[0]) {
        length = length > (*clock)[0] ? length : (*clock)[0];
        *own = arena_array(order->arena, uint32_t, 1 + length);
        memcpy(*own, *clock, (1 + (*clock)[0]) * sizeof **own);
        (*own)[0] = length;
        *clock = *own;
        order->clock_words += length;
    }
    uint32_t *joined = *own;
    for (uint32_t thread = 1; thread <= source_clock[0]; thread++) {
        joined[thread] =
            joined[thread] > source_clock[thread] ? joined[thread] : source_clock[thread];
    }
    joined[1 + source->thread] = source->position + 1;
}

static void advance_clocks(Ordering *order, uint32_t index) {
    Model *model = order->model;
    Node *node = &model->nodes.items[index];
    ThreadOrder *thread = &order->threads[node->thread];
    uint32_t *own_clock = NULL;
    uint32_t *own_past = NULL;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const Node *source = &model->nodes.items[model->edges.items[node->first_edge + i]];
        join_clock(order, &thread->clock, &own_clock, source, source->clock);
        join_clock(order, &thread->past, &own_past, source, source->past);
    }
    each_use(use, model, node) {
        const Node *writer = use->seen == NONE || use->writer == NONE
                                 ? node
                                 : &model->nodes.items[model->uses.items[use->writer].node];
        if (writer->thread != node->thread) {
            join_clock(order, &thread->past, &own_past, writer, writer->past);
        }
    }
    node->clock = thread->clock;
    node->past = thread->past;
}

static void order_node(Ordering *order, uint32_t index) {
    Node *node = &order->model->nodes.items[index];
    node->first_edge = order->model->edges.count;
    need_all(order, index, &order->threads[node->thread].needs);
    if (node->section != NONE) {
        order_by_section(order, index);
    }
    if (!(node->event->flags & FLAG_FAILED)) {
        order_success(order, index, node->event);
    }
    order_by_values(order, index);
    advance_clocks(order, index);
    if (wire_is_sync(node->event->kind)) {
        vec_push(order->scratch, &order->serials, index);
    }
}

static void order_nodes(Ordering *order) {
    Model *model = order->model;
    const Event *next = model->trace->events.items;
    uint32_t index = 0;
    for (; index < model->nodes.count && order->clock_words < most_clock_words; index++) {
        for (; next < model->nodes.items[index].event; next++) {
            uint32_t sender =
                next->kind == NOTE_HANDLER ? node_of_serial(order, next->value) : NONE;
            if (sender != NONE) {
                vec_push(order->scratch, &order->threads[next->thread].needs, sender);
            }
        }
        order_node(order, index);
    }
    if (index < model->nodes.count) {
        model->events_left =
            (uint64_t)(model->trace->events.items + model->trace->events.count - next);
        model->nodes.count = index;
    }
}

// Drops every mention of the nodes that were left out.
static void trim_to_nodes(Model *model) {
    uint32_t count = model->nodes.count;
    for (uint32_t i = 0; i < model->thread_count; i++) {
        while (model->threads[i].count && vec_last(&model->threads[i]) >= count) {
            model->threads[i].count--;
        }
    }
    vec_each(cell, &model->cells) {
        while (cell->writes.count && model->uses.items[vec_last(&cell->writes)].node >= count) {
            cell->writes.count--;
        }
    }
    while (model->sections.count && vec_last(&model->sections).acquire >= count) {
        model->sections.count--;
    }
    vec_each(section, &model->sections) {
        section->release = section->release < count ? section->release : NONE;
    }
    vec_each(guard, &model->guards) {
        *guard = guard->second < count ? *guard : (Guard){guard->node, 0, guard->node};
    }
}

Model *model_build(Arena *arena, const Trace *trace) {
    static const uint32_t empty_clock[] = {0};
    Model *model = arena_new(arena, Model);
    model->trace = trace;
    model->thread_count = trace->threads.count;
    model->threads = arena_array(arena, IndexVec, model->thread_count);
    memory_build(arena, model);
    sections_build(arena, model);

    Ordering order = {arena, arena_create(), model, .last_node = {NONE, NONE}};
    vec_reserve(order.scratch, &order.queues, 1);
    order.threads = arena_array(order.scratch, ThreadOrder, model->thread_count);
    for (uint32_t i = 0; i < model->thread_count; i++) {
        order.threads[i].clock = order.threads[i].past = empty_clock;
    }
    order_nodes(&order);
    trim_to_nodes(model);
    sections_list_users(arena, model);
    arena_destroy(order.scratch);
    return model;
}

uint32_t cell_first_write_from(const Model *model, const Cell *cell, uint32_t node) {
    uint32_t low = 0;
    for (uint32_t high = cell->writes.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (model->uses.items[cell->writes.items[middle]].node < node) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const uint32_t *model_lockset(const Model *model, uint32_t lockset, uint32_t *count) {
    *count = (uint32_t)(model->locksets.strings[lockset].length / sizeof(uint32_t));
    return (const uint32_t *)(const void *)interned_text(&model->locksets, lockset);
}

bool model_locksets_exclude(const Model *model, uint32_t first, uint32_t second) {
    uint32_t left_count = 0;
    uint32_t right_count = 0;
    const uint32_t *left = model_lockset(model, first, &left_count);
    const uint32_t *right = model_lockset(model, second, &right_count);
    for (uint32_t i = 0, j = 0; i < left_count && j < right_count;) {
        if (left[i] / 2 == right[j] / 2 && !(left[i] & right[j] & 1)) {
            return true;
        }
        if (left[i] < right[j]) {
            i++;
        } else {
            j++;
        }
    }
    return false;
}

// A thread stands at a node once it has run the one before, whatever the node itself needs.
static bool must_run_before_arrival(const Model *model, uint32_t first, uint32_t second) {
    uint32_t previous = model_previous(model, second);
    return previous == NONE || model_precedes(model, first, previous);
}

bool model_may_meet(const Model *model, uint32_t first, uint32_t second) {
    const Node *left = &model->nodes.items[first];
    const Node *right = &model->nodes.items[second];
    return left->thread != right->thread && !must_run_before_arrival(model, first, second) &&
           !must_run_before_arrival(model, second, first) &&
           !model_locksets_exclude(model, left->lockset, right->lockset);
}
