#include "mc/spin/state_space.h"

#include <string.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"

enum {
    EXPLORED_STATES = 2000,
    EXPLORING_SECONDS = 20,
    LISTED_THREADS = 6,
};

typedef struct {
    ModelEvent event;
    long depth;
    uint64_t state;
} Told;

typedef struct {
    Arena *arena;
    const Model *model;
    StateSpace *space;
    IntMap states, moves;
    Vec(ModelEvent) path; // The events that lead to where the search is.
} Explorer;

static uint32_t step_start(const Explorer *explorer) {
    uint32_t start = explorer->path.count - 1;
    while (start > 0 && explorer->path.items[start].did != DID_RESUME) {
        start--;
    }
    return start;
}

static uint64_t signature_of(const Explorer *explorer) {
    uint64_t hash = 0;
    for (uint32_t i = step_start(explorer); i < explorer->path.count; i++) {
        const ModelEvent *event = &explorer->path.items[i];
        if (did_synchronise(event->did) || did_choose(event->did) || event->did == DID_RESUME) {
            hash = hash_combine(hash,
                                pair_key(event->thread << 8 | (uint32_t)event->did, event->site));
            hash = hash_combine(hash, did_choose(event->did) ? (uint64_t)event->value : 0);
        }
    }
    return hash;
}

static Standing standing_now(const Explorer *explorer, Arena *scratch) {
    Trail trail = {{explorer->path.items, explorer->path.count}};
    return standing_after(scratch, &trail, trail.events.count);
}

static const char *label_of(const Explorer *explorer, const Standing *standing) {
    Arena *arena = explorer->arena;
    StringVec lines = {0};
    vec_each(thread, &standing->threads) {
        const ModelSite *site = &explorer->model->sites.items[thread->pause.site];
        if (lines.count == LISTED_THREADS) {
            vec_push(arena, &lines,
                     arena_printf(arena, "and %u more", standing->threads.count - LISTED_THREADS));
            break;
        }
        vec_push(arena, &lines,
                 !thread->pause.did     ? arena_printf(arena, "%s: new", thread->name)
                 : !thread->pause.value ? arena_printf(arena, "%s: ended", thread->name)
                                        : arena_printf(arena, "%s: %s:%u", thread->name,
                                                       site_function(site), site->at.line));
    }
    return strings_join(arena, &lines, "\n");
}

static uint32_t add_state(Explorer *explorer, const char *label) {
    vec_push(explorer->arena, &explorer->space->states, (SpaceState){label});
    return explorer->space->states.count - 1;
}

static void add_exchange(Explorer *explorer, const TrailThread *thread, const ModelEvent *event) {
    Exchange exchange = {thread->process,
                         {thread->start_site, thread->start_site},
                         .words = event_words(explorer->arena, event),
                         true};
    Standing standing = {arena_create()};
    for (const ModelEvent *earlier = explorer->path.items; earlier < event; earlier++) {
        standing_take(&standing, earlier, NULL);
        exchange.is_odd |= earlier->did == DID_FARE && earlier->value;
        if (earlier->did == DID_NETWORK && earlier->thread == event->thread &&
            earlier->text[0] != '\n') {
            exchange.from = standing_place(&standing, earlier);
            exchange.is_first = false;
        }
    }
    exchange.to = standing_place(&standing, event);
    arena_destroy(standing.arena);
    if (exchange.words) {
        vec_push(explorer->arena, &explorer->space->exchanges, exchange);
    }
}

// The step that the path ends with. A `to` beyond the known states is added.
static uint32_t add_move(Explorer *explorer, uint32_t from, uint32_t to) {
    Arena *arena = explorer->arena;
    StateSpace *space = explorer->space;
    Arena *scratch = arena_create();
    Standing standing = standing_now(explorer, scratch);
    uint32_t start = step_start(explorer);
    const ModelEvent *first = &explorer->path.items[start];
    const ModelEvent *last = &vec_last(&explorer->path);
    const TrailThread *thread = standing_thread(&standing, first->thread);
    Move move = {from,
                 to,
                 first->thread,
                 thread->start_site,
                 first->site,
                 last->did == DID_PAUSE && !last->value ? 0 : last->site,
                 signature_of(explorer),
                 arena_strdup(arena, thread->name),
                 .is_start = first < last && first[1].did == DID_START};
    for (const ModelEvent *event = first; event <= last; event++) {
        if (event->did == DID_NETWORK) {
            add_exchange(explorer, thread, event);
        }
        bool is_aside = did_access(event->did) && event->site != first->site;
        const char *phrase = is_aside ? NULL
                                      : event_phrase(arena, explorer->model, &standing, event,
                                                     event < last ? event + 1 : NULL);
        if (phrase) {
            vec_push(arena, &move.phrases, phrase);
        }
    }
    if (move.is_start && !move.phrases.count) {
        vec_push(arena, &move.phrases, "begins");
    }
    if (to == space->states.count) {
        add_state(explorer, label_of(explorer, &standing));
    }
    arena_destroy(scratch);
    vec_push(arena, &space->moves, move);
    vec_push(arena, &space->states.items[from].moves, space->moves.count - 1);
    return space->moves.count - 1;
}

static bool ends_step(const ModelEvent *event) {
    int kind = fault_kind(event);
    return event->did == DID_PAUSE ||
           (event->did == DID_FAULT && kind != MODEL_RACE && kind != LIMIT_RANDOM &&
            !(kind == MODEL_DEADLOCK && !event->site));
}

static void take_step(Explorer *explorer, uint64_t from_hash, const Told *last) {
    StateSpace *space = explorer->space;
    uint32_t from = 0;
    if (!int_map_get(&explorer->states, from_hash, &from) && space->moves.count &&
        explorer->path.items[step_start(explorer)].thread) {
        return;
    }
    uint32_t to = last->event.did == DID_PAUSE
                      ? int_map_get_or_put(explorer->arena, &explorer->states, last->state,
                                           space->states.count)
                      : NO_STATE;
    uint64_t key = hash_combine(pair_key(from, to), signature_of(explorer));
    if (int_map_get_or_put(explorer->arena, &explorer->moves, key, space->moves.count) ==
        space->moves.count) {
        add_move(explorer, from, to);
    }
}

// After the end of a step, the search may have gone back: then the next event is no deeper.
static void take_output(Explorer *explorer, const char *output) {
    Vec(Told) stack = {0};
    Told told = {0};
    bool may_go_back = false;
    for (const char *line = output; line; line = next_line(line)) {
        char *next = NULL;
        if (starts_with(line, "@state ")) {
            told.depth = strtol(line + strlen("@state "), &next, 10);
            told.state = strtoull(next, NULL, 16);
        }
        if (!event_parse(explorer->model, line, &told.event) || told.event.did == DID_IDLE ||
            told.event.did == DID_ASK ||
            (told.event.did == DID_FAULT && fault_kind(&told.event) == MODEL_DEADLOCK &&
             !told.event.site)) {
            continue;
        }
        while (may_go_back && stack.count && vec_last(&stack).depth >= told.depth) {
            stack.count--;
        }
        explorer->path.count = stack.count;
        vec_push(explorer->arena, &stack, told);
        vec_push(explorer->arena, &explorer->path, told.event);
        may_go_back = ends_step(&told.event);
        if (may_go_back) {
            take_step(explorer, stack.items[step_start(explorer)].state, &told);
        }
    }
}

static void follow_example(Explorer *explorer, const Counterexample *example) {
    StateSpace *space = explorer->space;
    const Trail *trail = &example->trail;
    uint32_t state = 0;
    explorer->path.count = 0;
    for (uint32_t i = 0; i < trail->events.count && state != NO_STATE; i++) {
        vec_push(explorer->arena, &explorer->path, trail->events.items[i]);
        if (trail->events.items[i].did != DID_PAUSE && i + 1 < trail->events.count) {
            continue;
        }
        uint64_t signature = signature_of(explorer);
        uint32_t taken = NO_STATE;
        vec_each(move, &space->states.items[state].moves) {
            taken = taken == NO_STATE && space->moves.items[*move].signature == signature ? *move
                                                                                          : taken;
        }
        taken = taken == NO_STATE ? add_move(explorer, state, space->states.count) : taken;
        vec_push(explorer->arena, &space->fault_path, taken);
        state = space->moves.items[taken].to;
    }
}

StateSpace state_space_read(Arena *arena, const Model *model, const char *output,
                            const Counterexample *example) {
    StateSpace space = {0};
    Explorer explorer = {arena, model, &space};
    add_state(&explorer, "start");
    take_output(&explorer, output);
    if (example) {
        follow_example(&explorer, example);
    }
    return space;
}

bool state_space_explore(Arena *arena, const Checked *checked, const Counterexample *example,
                         StateSpace *space, Error *error) {
    bool is_late = false;
    PanSpec spec = {verifier_build(&checked->folder, VERIFIER_TALKING, 0, &is_late, error),
                    checked->search.depth,
                    16,
                    .states = EXPLORED_STATES,
                    .seconds = EXPLORING_SECONDS,
                    .skips_trails = true,
                    .peers = checked->peers,
                    .most_faults = EXPLORED_STATES};
    PanResult result;
    bool done = spec.executable && pan_run(arena, &checked->folder, &spec, &result, error);
    interrupt_deliver();
    if (!done) {
        return false;
    }
    *space = state_space_read(arena, &checked->model, result.output, example);
    space->is_whole = result.end == PAN_COMPLETE;
    return true;
}
