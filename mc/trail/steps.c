// The schedule that makes the real binary follow a trail.
#include "base/text.h"
#include "mc/trail/counterexample.h"
#include "witness/run/encode.h"

enum {
    CYCLE_ROUNDS = 3, // The first brings every thread to where it stands in each later one.
};

typedef struct {
    uint64_t sync, told_sync; // Its operations so far, and at the end of its last step.
    Vec(ModelEvent) accesses; // Since its last operation, or the start of its step.
    bool stands_at_access;    // The real runtime does not count that one again.
    ModelEvent pause;
    uint32_t pause_index;
    uint64_t chances[CHOICE_KINDS];
    bool has_moved; // Since its last step.
    bool has_paused;
    const Location *loaded_at; // If its last operation, within this step, was an atomic load.
} Runner;

typedef struct {
    Arena *arena;
    const Model *model;
    StopStyle style;
    Trail trail;
    Standing standing;
    Runner runners[MOST_THREADS];
    Launch launch;
} Planner;

static bool is_plain_access(const ModelEvent *pause) {
    return pause->value >= AWAIT_ACCESS && !(pause->value & MODE_ATOMIC);
}

// The real functions have no such lines.
static bool is_in_stand_in(const Planner *planner, const ModelEvent *event) {
    const char *file = planner->model->sites.items[event->site].at.file;
    return file && ends_with(file, "/heddle/standins.c");
}

// Where the runtime can't stop, the thread runs on to the next place where it can.
static ModelEvent stop_of(const Planner *planner, uint32_t thread) {
    const Runner *runner = &planner->runners[thread];
    ModelEvent stop = runner->pause;
    bool is_unseen = stop.value == AWAIT_PLAIN || stop.value == AWAIT_LOOP ||
                     (stop.value && is_in_stand_in(planner, &stop));
    for (uint32_t i = runner->pause_index; is_unseen && i < planner->trail.events.count; i++) {
        const ModelEvent *next = &planner->trail.events.items[i];
        if (next->thread == thread && (did_access(next->did) || did_synchronise(next->did)) &&
            !is_in_stand_in(planner, next)) {
            int mode = next->did == DID_READ ? MODE_READ : MODE_WRITE;
            return (ModelEvent){DID_PAUSE, thread, next->site,
                                did_access(next->did) ? AWAIT_ACCESS + mode : AWAIT_TURN};
        }
    }
    return stop;
}

static void add_step(Planner *planner, uint32_t thread, bool is_racer) {
    Runner *runner = &planner->runners[thread];
    const ModelSite *sites = planner->model->sites.items;
    ModelEvent stop = stop_of(planner, thread);
    ScheduleStep step = {standing_thread(&planner->standing, thread)->name, runner->sync};
    if (is_plain_access(&stop) && (is_racer || planner->style != STOPS_AT_SYNC)) {
        step.at_access = true;
        step.is_write = stop.value & MODE_WRITE;
        step.at = (Location){sites[stop.site].at.file, sites[stop.site].at.line};
        step.occurrence = 1;
        bool counts_temporary = planner->style == STOPS_PAST_TEMPORARY;
        step.occurrence += counts_temporary && runner->loaded_at &&
                           location_same_line(runner->loaded_at, &step.at);
        vec_each(access, &runner->accesses) {
            step.occurrence += (planner->style == STOPS_EXACT || counts_temporary) &&
                               (access->did != DID_READ) == step.is_write &&
                               location_same_line(&sites[access->site].at, &step.at);
        }
    }
    if (runner->has_moved &&
        (step.at_access || runner->sync > runner->told_sync || planner->style != STOPS_AT_SYNC)) {
        vec_push(planner->arena, &planner->launch.steps, step);
        runner->accesses.count = 0;
        runner->loaded_at = NULL;
        runner->stands_at_access = step.at_access;
        runner->told_sync = runner->sync;
        runner->has_moved = false;
    }
}

static void add_mark(Planner *planner, ScheduleStep mark) {
    vec_push(planner->arena, &planner->launch.steps, mark);
}

static void take_choice(Planner *planner, const ModelEvent *event) {
    ChoiceKind kind = (ChoiceKind)(event->did - DID_CHOOSE);
    uint64_t occurrence = ++planner->runners[event->thread].chances[kind];
    if (event->did == DID_FARE && event->value) {
        vec_push(planner->arena, &planner->launch.choices,
                 decode_way(standing_thread(&planner->standing, event->thread)->name, occurrence,
                            (uint32_t)event->value));
    } else if (event->value || kind <= CHOOSES_RANDOM) {
        vec_push(
            planner->arena, &planner->launch.choices,
            (Choice){standing_thread(&planner->standing, event->thread)->name, kind, occurrence,
                     (uint64_t)event->value * (kind == CHOOSES_CLOCK ? CLOCK_JUMP_SECONDS : 1)});
    }
}

static void take_event(Planner *planner, uint32_t index) {
    const ModelEvent *event = &planner->trail.events.items[index];
    Runner *runner = &planner->runners[event->thread];
    if (event->did == DID_CREATE || event->did == DID_LAUNCH) {
        standing_take(&planner->standing, event, NULL);
    }
    runner->has_moved |= did_synchronise(event->did) || did_access(event->did);
    if (did_synchronise(event->did)) {
        runner->sync++;
        runner->loaded_at =
            event->did == DID_LOAD ? &planner->model->sites.items[event->site].at : NULL;
        runner->accesses.count = 0;
        runner->stands_at_access = false;
    } else if (did_access(event->did) && runner->stands_at_access) {
        runner->stands_at_access = false;
    } else if (did_access(event->did)) {
        vec_push(planner->arena, &runner->accesses, *event);
    } else if (did_choose(event->did)) {
        take_choice(planner, event);
    } else if (event->did == DID_PAUSE || event->did == DID_STAND) {
        runner->pause = *event;
        runner->pause_index = index;
    }
}

// Says what the step that ends at `index` has changed of the formula's variables.
static void add_holdings(Planner *planner, uint32_t index, int64_t *values) {
    const ModelEvent *events = planner->trail.events.items;
    uint32_t first = index;
    while (first > 0 && events[first].did != DID_RESUME) {
        first--;
    }
    for (const ModelEvent *seen = &events[first]; seen < &events[index]; seen++) {
        if (seen->did != DID_OBSERVE || values[seen->site] == seen->value) {
            continue;
        }
        const ObservedVariable *variable = &planner->model->observed.items[seen->site];
        uint64_t size = variable->size < sizeof(int32_t) ? variable->size : sizeof(int32_t);
        values[seen->site] = seen->value;
        add_step(planner, seen->thread, false);
        if (seen->value == INT32_MAX || seen->value == INT32_MIN) {
            continue; // That stands for any value beyond.
        }
        add_mark(planner,
                 (ScheduleStep){.mark = MARK_HOLDS,
                                .variable = variable->symbol,
                                .offset = variable->offset,
                                .size = size,
                                .value = (uint64_t)seen->value & (((uint64_t)1 << 8 * size) - 1)});
    }
}

// A cycle is run several times over, and a run that exits is stopped just before.
static Trail unrolled(Arena *arena, const Trail *trail) {
    Trail whole = {.cycle_start = trail->cycle_start};
    vec_append(arena, &whole.events, &trail->events);
    for (int round = 1; round < CYCLE_ROUNDS; round++) {
        for (uint32_t i = trail->cycle_start; i < trail->events.count; i++) {
            vec_push(arena, &whole.events, trail->events.items[i]);
        }
    }
    for (uint32_t i = 1; i < whole.events.count; i++) {
        const ModelEvent *event = &whole.events.items[i];
        whole.events.count = event->did == DID_EXIT && !event->value ? i - 1 : whole.events.count;
    }
    return whole;
}

static void follow_trail(Planner *planner, const Trail *original) {
    int64_t *values = arena_array(planner->arena, int64_t, planner->model->observed.count);
    for (uint32_t i = 0; i < planner->model->observed.count; i++) {
        values[i] = INT64_MAX;
    }
    uint32_t length = original->cycle_start < original->events.count
                          ? original->events.count - original->cycle_start
                          : 0;
    const Trail *trail = &planner->trail;
    for (uint32_t i = 0; i < trail->events.count; i++) {
        const ModelEvent *event = &trail->events.items[i];
        take_event(planner, i);
        if (event->did == DID_PAUSE) {
            add_holdings(planner, i, values);
        }
        bool ends_lap = length && i + 1 >= original->events.count &&
                        (i + 1 - original->events.count) % length == 0;
        bool switches = i + 1 < trail->events.count && event[1].did == DID_RESUME &&
                        event[1].thread != event->thread;
        // A thread that has only just started has done nothing that others could see.
        Runner *runner = &planner->runners[event->thread];
        bool has_only_started = event->thread > 0 && runner->sync == 1 && !runner->has_paused;
        if (ends_lap || (switches && !has_only_started)) {
            add_step(planner, event->thread, false);
        }
        runner->has_paused |= event->did == DID_PAUSE;
        if (ends_lap) {
            add_mark(planner, (ScheduleStep){.mark = MARK_LAP});
        }
    }
}

Launch counterexample_launch(Arena *arena, const Model *model, const Counterexample *example,
                             StopStyle style) {
    Planner *planner = arena_new(arena, Planner);
    *planner = (Planner){arena, model, style, unrolled(arena, &example->trail), {arena}};
    Launch *launch = &planner->launch;
    const Finding *finding = &example->finding;
    launch->expected = fault_of_rule(finding->rule);
    follow_trail(planner, &example->trail);
    uint32_t last = example->fault.thread;
    for (uint32_t i = 0; i < planner->trail.events.count; i++) {
        last = planner->trail.events.items[i].did == DID_RESUME
                   ? planner->trail.events.items[i].thread
                   : last;
    }
    if (launch->expected == FAULT_RACE) {
        uint32_t other = (uint32_t)example->fault.value / FAULT_THREAD % MOST_THREADS;
        add_step(planner, last, true);
        add_step(planner, other, true);
        launch->watched[0] = finding->sides.items[0].at;
        launch->watched[1] = finding->sides.items[1].at;
    } else if (launch->expected == FAULT_CYCLE &&
               example->trail.cycle_start >= example->trail.events.count) {
        add_step(planner, last, false);
        add_mark(planner, (ScheduleStep){.mark = MARK_LAP});
        add_mark(planner, (ScheduleStep){.mark = MARK_LAP});
    } else if (launch->expected != FAULT_CYCLE) {
        // A thread that fails never gets to this stop.
        planner->runners[last].has_moved |= launch->expected != FAULT_DEADLOCK;
        planner->runners[last].pause.value = AWAIT_TURN;
        planner->runners[last].sync += launch->expected != FAULT_DEADLOCK;
        add_step(planner, last, false);
    }
    return *launch;
}
