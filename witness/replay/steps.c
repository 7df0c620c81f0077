#include "witness/replay/steps.h"

#include "base/text.h"

typedef struct {
    Arena *arena;
    const Trace *trace;
    ScheduleStepVec steps;
    Event *stops;         // Where each thread last stopped; at first, before its start.
    uint32_t last_thread; // Of the last step.
    Interner names;
} StepMaker;

static StepMaker maker_for(Arena *arena, const Trace *trace) {
    return (StepMaker){arena, trace, .stops = arena_array(arena, Event, trace->threads.count),
                       .last_thread = NONE};
}

static const char *keep(StepMaker *maker, const char *name) {
    if (!name) {
        return NULL;
    }
    uint32_t id = intern_string(maker->arena, &maker->names, name);
    return interned_text(&maker->names, id);
}

static bool is_same_stop(const Event *left, const Event *right) {
    return left->sync == right->sync && left->ordinal == right->ordinal &&
           left->kind == right->kind && left->site == right->site &&
           (left->kind != EVENT_USE || left->value == right->value);
}

// Runs the event's thread until it stands before the event.
static void add_step(StepMaker *maker, const Event *stop, uint64_t occurrence) {
    if (is_same_stop(&maker->stops[stop->thread], stop)) {
        return;
    }
    maker->stops[stop->thread] = *stop;
    ScheduleStep step = {keep(maker, maker->trace->threads.items[stop->thread].name), stop->sync};
    if (maker->steps.count && maker->last_thread == stop->thread) {
        // An occurrence counts from the start of its step, which has just moved.
        occurrence = vec_pop(&maker->steps).sync < stop->sync ? occurrence : 0;
    }
    Location at = trace_site_location(maker->trace, stop->site);
    if (stop->kind == EVENT_USE) {
        step.at_use = true;
        step.at = (Location){keep(maker, at.file), at.line};
        step.ordinal = stop->value;
    } else if (wire_is_access(stop->kind)) {
        step.at_access = true;
        step.is_write = stop->kind == EVENT_WRITE;
        step.at = (Location){keep(maker, at.file), at.line};
        step.occurrence = occurrence;
        step.ordinal = stop->ordinal;
    }
    maker->last_thread = stop->thread;
    vec_push(maker->arena, &maker->steps, step);
}

static Event next_synchronisation(uint32_t thread, uint32_t sync) {
    return (Event){.thread = thread, .sync = sync, .kind = EVENT_YIELD};
}

static Event event_after(const Model *model, const Node *node) {
    const IndexVec *nodes = &model->threads[node->thread];
    for (uint32_t position = node->position + 1; position < nodes->count; position++) {
        const Event *next = model->nodes.items[nodes->items[position]].event;
        if (!wire_is_annotation(next->kind)) {
            return *next;
        }
    }
    return next_synchronisation(node->thread, node->event->sync + wire_is_sync(node->event->kind));
}

// Runs the node's thread past it, until it holds no lock.
static void run_past(StepMaker *maker, const Model *model, uint32_t index, uint32_t more) {
    const Node *node = &model->nodes.items[index];
    const IndexVec *own = &model->threads[node->thread];
    uint32_t position = node->position;
    while (position + 1 < own->count && model->nodes.items[own->items[position + 1]].lockset) {
        position++;
    }
    const Event *last = model->nodes.items[own->items[position]].event;
    Event stop = next_synchronisation(node->thread, last->sync + wire_is_sync(last->kind) + more);
    add_step(maker, &stop, 0);
}

static void add_harmful_order(StepMaker *maker, const Model *model, const Goal *goal) {
    if (goal->opener != NONE) {
        run_past(maker, model, goal->rival, 0);
    }
    run_past(maker, model, goal->victim, 1);
}

ScheduleStepVec steps_of_witness(Arena *arena, const Model *model, Rule rule,
                                 const Witness *witness) {
    StepMaker maker = maker_for(arena, model->trace);
    const IndexVec *order = &witness->order;
    for (uint32_t i = 0; i < order->count; i++) {
        const Node *node = &model->nodes.items[order->items[i]];
        if (i + 1 == order->count ||
            model->nodes.items[order->items[i + 1]].thread != node->thread) {
            Event stop = event_after(model, node);
            add_step(&maker, &stop, 0);
        }
    }
    if (rule_is_harm(rule)) {
        add_harmful_order(&maker, model, &witness->goal);
    }
    return maker.steps;
}

static void add_stops(StepMaker *maker, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        Event stop = maker->trace->events.items[i];
        if (stop.kind == NOTE_STOP) {
            stop.kind = (uint8_t)stop.object;
            add_step(maker, &stop, stop.value);
        }
    }
}

ScheduleStepVec steps_between(Arena *arena, const Trace *trace, uint32_t first, uint32_t end) {
    StepMaker maker = maker_for(arena, trace);
    add_stops(&maker, first, end);
    return maker.steps;
}

ScheduleStepVec steps_taken(Arena *arena, const Trace *trace) {
    StepMaker maker = maker_for(arena, trace);
    add_stops(&maker, 0, trace->events.count);
    const Event *stood = &maker.stops[trace->last_thread];
    uint32_t done = trace->threads.items[trace->last_thread].sync_count;
    bool is_still_blocked =
        trace->fault.kind == FAULT_DEADLOCK && stood->sync == done && wire_is_sync(stood->kind);
    if (trace->fault.kind != FAULT_RACE && !is_still_blocked) {
        // A thread that fails never gets to this stop.
        Event stop = next_synchronisation(trace->last_thread, done);
        stop.sync += trace->fault.kind != FAULT_DEADLOCK;
        add_step(&maker, &stop, 0);
    }
    return maker.steps;
}

bool steps_are_portable(const ScheduleStepVec *steps) {
    vec_each(step, steps) {
        if (step->at_access && step->at.file && !step->occurrence) {
            return false;
        }
    }
    return true;
}
