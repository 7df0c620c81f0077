#include "witness/replay/story.h"

#include "base/map.h"
#include "base/text.h"
#include "witness/replay/wording.h"

enum {
    LONGEST_WHOLE_STORY = 20,
    STEPS_OF_A_SIDE = 3,
    LAST_STEPS = 8,
    LARGEST_SHOWN_VALUE = 99999, // A larger one is likely an address, which no two runs share.
};

enum {
    TOUCHED_BY_MANY = 1U << 31,
    CHANGED = 1U << 30, // After the first thread was started.
    THREAD_MASK = CHANGED - 1,
};

typedef struct {
    const Namer *namer;
    Arena *scratch;
    const EventList *sides;
    IntMap sharing; // For each address, the first thread to touch it and the flags above.
} Teller;

static void note_touch(Teller *teller, const Event *event, bool has_threads) {
    uint32_t state =
        int_map_get_or_put(teller->scratch, &teller->sharing, event->object, event->thread);
    state |= (state & THREAD_MASK) != event->thread ? TOUCHED_BY_MANY : 0;
    state |= has_threads && wire_writes(event->kind) ? CHANGED : 0;
    int_map_put(teller->scratch, &teller->sharing, event->object, state);
}

static void find_sharing(Teller *teller, const EventList *events) {
    bool has_threads = false;
    vec_each(event, events) {
        has_threads |= (*event)->kind == EVENT_CREATE;
        if (wire_touches_memory((*event)->kind)) {
            note_touch(teller, *event, has_threads);
        }
    }
    vec_each(side, teller->sides) {
        if (wire_touches_memory((*side)->kind)) {
            note_touch(teller, *side, true);
        }
    }
}

static bool is_told(const Teller *teller, const Event *event, const Event *before) {
    if (!trace_site_location(teller->namer->trace, event->site).file) {
        return false;
    }
    if (wire_touches_memory(event->kind) && event->flags & FLAG_FREE && teller->sides->count == 2 &&
        event->object == teller->sides->items[1]->object) {
        return true;
    }
    if (wire_touches_memory(event->kind)) {
        uint32_t state = 0;
        int_map_get(&teller->sharing, event->object, &state);
        return state & TOUCHED_BY_MANY && state & CHANGED;
    }
    if (event->kind == EVENT_INPUT) {
        return event->value && event->value <= teller->namer->trace->words.count;
    }
    // A wait on a condition variable lets go of its mutex and takes it again, as everyone knows.
    bool is_inside_wait = before && before->site == event->site &&
                          (before->kind == EVENT_WAIT || before->kind == EVENT_WAKE) &&
                          (event->kind == EVENT_UNLOCK || event->kind == EVENT_LOCK);
    return event->kind >= EVENT_CREATE && event->kind <= EVENT_SLEEP && !is_inside_wait &&
           event->kind != EVENT_EXIT && event->kind != EVENT_ONCE_DONE;
}

static bool is_repeat(const Event *event, const Event *last) {
    return last->thread == event->thread && last->site == event->site &&
           last->kind == event->kind && last->object == event->object &&
           last->value == event->value;
}

static EventList pick_events(const Teller *teller, const EventList *events) {
    const Event **previous =
        arena_array(teller->scratch, const Event *, teller->namer->trace->threads.count);
    EventList told = {0};
    vec_each(next, events) {
        const Event *event = *next;
        if (event->kind > EVENT_OUTPUT) {
            continue;
        }
        if (is_told(teller, event, previous[event->thread]) &&
            !(told.count && is_repeat(event, vec_last(&told)))) {
            vec_push(teller->scratch, &told, event);
        }
        previous[event->thread] = event;
    }
    return told;
}

// Any shared value may lead to a failed assertion, but a race is about its own address, and the
// story of a network program is that of its messages.
static bool is_aside(const Teller *teller, const Event *event) {
    bool is_near = !wire_is_access(event->kind) ||
                   (teller->sides->count == 1 && !teller->namer->trace->words.count);
    vec_each(side, teller->sides) {
        is_near |= event->object < (*side)->object + (*side)->size &&
                   (*side)->object < event->object + event->size;
    }
    return !is_near;
}

static void drop_asides(const Teller *teller, EventList *told) {
    uint32_t kept = 0;
    vec_each(event, told) {
        if (!is_aside(teller, *event)) {
            told->items[kept++] = *event;
        }
    }
    told->count = kept;
}

// Keeps the start of each side's thread and its last steps, and the very last steps of all threads.
static EventList shorten(const Teller *teller, const EventList *told) {
    uint32_t *left = arena_array(teller->scratch, uint32_t, teller->namer->trace->threads.count);
    bool *is_side = arena_array(teller->scratch, bool, teller->namer->trace->threads.count);
    vec_each(side, teller->sides) {
        left[(*side)->thread] = STEPS_OF_A_SIDE;
        is_side[(*side)->thread] = true;
    }
    uint32_t last_left = teller->sides->count == 1 ? 2 * LAST_STEPS : LAST_STEPS;
    EventList reversed = {0};
    for (uint32_t i = told->count; i--;) {
        const Event *event = told->items[i];
        bool starts_side =
            event->kind == EVENT_CREATE && !(event->flags & FLAG_FAILED) && is_side[event->object];
        if (starts_side || last_left || left[event->thread]) {
            last_left -= last_left > 0;
            left[event->thread] -= left[event->thread] > 0;
            vec_push(teller->scratch, &reversed, event);
        }
    }
    EventList kept = {0};
    while (reversed.count) {
        vec_push(teller->scratch, &kept, vec_pop(&reversed));
    }
    return kept;
}

static const char *value_seen(Arena *arena, const Event *event) {
    if (!wire_reads(event->kind) || event->flags & FLAG_NO_VALUE || event->size > 8) {
        return "";
    }
    int64_t value = event->size == 4 ? (int32_t)event->value : (int64_t)event->value;
    return value < -LARGEST_SHOWN_VALUE || value > LARGEST_SHOWN_VALUE
               ? ""
               : arena_printf(arena, ", which is %lld", (long long)value);
}

// `unnamed` stands for an object that has no name. It is NULL where the event has none to name.
static const struct {
    const char *verb, *failed, *unnamed;
} phrases[] = {
    [EVENT_READ] = {"reads", NULL, "shared memory"},
    [EVENT_WRITE] = {"writes", NULL, "shared memory"},
    [EVENT_CREATE] = {"starts", "fails to start"},
    [EVENT_JOIN] = {"joins", "fails to join"},
    [EVENT_CANCEL] = {"cancels"},
    [EVENT_KILL] = {"sends a signal to"},
    [EVENT_LOCK] = {"locks", "fails to lock", "a lock"},
    [EVENT_READ_LOCK] = {"locks, for reading,", "fails to lock", "a lock"},
    [EVENT_UNLOCK] = {"unlocks", "fails to unlock", "a lock"},
    [EVENT_WAIT] = {"waits for", NULL, "a condition variable"},
    [EVENT_WAKE] = {"is woken by", "stops waiting for", "a condition variable"},
    [EVENT_SIGNAL] = {"signals", NULL, "a condition variable"},
    [EVENT_BROADCAST] = {"broadcasts", NULL, "a condition variable"},
    [EVENT_SEMAPHORE_WAIT] = {"takes", "fails to take", "a semaphore"},
    [EVENT_SEMAPHORE_POST] = {"posts", "fails to post", "a semaphore"},
    [EVENT_BARRIER_ARRIVE] = {"arrives at", NULL, "a barrier"},
    [EVENT_BARRIER_LEAVE] = {"leaves", NULL, "a barrier"},
    [EVENT_ONCE] = {"passes", NULL, "a one-time set-up"},
    [EVENT_ATOMIC_LOAD] = {"loads", NULL, "an atomic"},
    [EVENT_ATOMIC_STORE] = {"stores", NULL, "an atomic"},
    [EVENT_ATOMIC_UPDATE] = {"updates", NULL, "an atomic"},
    [EVENT_SLEEP] = {"sleeps"},
    [EVENT_START] = {"starts"},
    [EVENT_END] = {"ends"},
    [EVENT_EXIT] = {"exits"},
    [EVENT_ONCE_DONE] = {"finishes a one-time set-up"},
    [EVENT_YIELD] = {"yields"},
    [EVENT_INPUT] = {"uses a descriptor"},
    [EVENT_OUTPUT] = {"uses a descriptor"},
    [EVENT_USE] = {"uses a file, stream or mutex"},
};

Step story_step(const Namer *namer, const Event *event) {
    Arena *arena = namer->arena;
    if (event->kind == EVENT_INPUT && event->value && event->value <= namer->trace->words.count) {
        return (Step){name_thread(namer, event->thread), name_site(namer, event->site),
                      arena_strdup(arena, namer->trace->words.items[event->value - 1])};
    }
    const char *verb = phrases[event->kind].verb;
    if (event->flags & FLAG_FAILED && phrases[event->kind].failed) {
        verb = phrases[event->kind].failed;
    }
    verb = event->flags & FLAG_FREE ? "frees" : verb;
    Step step = {name_thread(namer, event->thread), name_site(namer, event->site), verb};
    if (phrases[event->kind].unnamed) {
        Named named = name_event(namer, event);
        step.at = named.at;
        step.text = arena_printf(arena, "%s %s%s", verb,
                                 quoted_or(arena, named.spelling, phrases[event->kind].unnamed),
                                 value_seen(arena, event));
    } else if (event->kind >= EVENT_CREATE && event->kind <= EVENT_KILL) {
        step.text = arena_printf(arena, "%s %s", verb, name_thread(namer, event->object));
    }
    return step;
}

static const char *describe_stand(Arena *arena, const Side *side) {
    if (side->action != ACTION_READ && side->action != ACTION_WRITE) {
        Side unheld = {.action = side->action, .object = side->object};
        return side_describe(arena, &unheld);
    }
    return arena_printf(arena, "is about to %s %s", side->action == ACTION_READ ? "read" : "write",
                        quoted_or(arena, side->object, "it"));
}

void story_tell(const Namer *namer, const EventList *events, const EventList *sides,
                Finding *finding) {
    Teller teller = {namer, arena_create(), sides};
    find_sharing(&teller, events);
    EventList told = pick_events(&teller, events);
    if (told.count > LONGEST_WHOLE_STORY) {
        drop_asides(&teller, &told);
    }
    EventList kept = told.count > LONGEST_WHOLE_STORY ? shorten(&teller, &told) : told;
    uint32_t shown = 0;
    uint32_t gap = 0;
    vec_each(event, &told) {
        if (shown < kept.count && kept.items[shown] == *event) {
            vec_push(namer->arena, &finding->steps, story_step(namer, kept.items[shown++]));
            vec_last(&finding->steps).left_out_before = gap;
            gap = 0;
        } else {
            gap++;
        }
    }
    for (int has_ended = 1; has_ended >= 0; has_ended--) {
        vec_each(side, &finding->sides) {
            bool is_past =
                (finding->rule == RULE_USE_AFTER_FREE || finding->rule == RULE_TYPESTATE) &&
                side != finding->sides.items;
            if ((side->action == ACTION_END) == has_ended && !is_past) {
                vec_push(
                    namer->arena, &finding->steps,
                    (Step){side->thread, side->at, describe_stand(namer->arena, side), true, gap});
                gap = 0;
            }
        }
    }
    arena_destroy(teller.scratch);
}
