// The events of a trail in words.
#include "base/text.h"
#include "mc/trail/counterexample.h"

enum {
    LONGEST_STORY = 24
};

static const struct {
    const char *verb, *failed;
    enum {
        TAKES_NOTHING,
        TAKES_OBJECT,
        TAKES_OLD_VALUE,
        TAKES_NEW_VALUE,
        TAKES_THREAD,
        TAKES_NUMBER,
        ONLY_IF_CHOSEN,
    } form;
} phrases[DID_LIMIT] = {
    [DID_READ] = {"reads", NULL, TAKES_OLD_VALUE},
    [DID_WRITE] = {"writes", NULL, TAKES_NEW_VALUE},
    [DID_FREE] = {"frees", NULL, TAKES_OBJECT},
    [DID_CHOOSE] = {"chooses", NULL, TAKES_NUMBER},
    [DID_DRAW] = {"draws", NULL, TAKES_NUMBER},
    [DID_ALLOCATE] = {"fails to allocate", NULL, ONLY_IF_CHOSEN},
    [DID_WAKE_EARLY] = {"is about to wake spuriously", NULL, ONLY_IF_CHOSEN},
    [DID_READ_CLOCK] = {"finds that a day has passed", NULL, ONLY_IF_CHOSEN},
    [DID_CREATE] = {"starts", NULL, TAKES_THREAD},
    [DID_JOIN] = {"joins", NULL, TAKES_THREAD},
    [DID_EXIT] = {"ends the process"},
    [DID_LOCK] = {"locks", "fails to lock", TAKES_OBJECT},
    [DID_READ_LOCK] = {"locks, for reading,", "fails to lock", TAKES_OBJECT},
    [DID_UNLOCK] = {"unlocks", NULL, TAKES_OBJECT},
    [DID_WAIT] = {"waits for", NULL, TAKES_OBJECT},
    [DID_WAKE] = {"is woken by", "stops waiting for", TAKES_OBJECT},
    [DID_SIGNAL] = {"signals", NULL, TAKES_OBJECT},
    [DID_BROADCAST] = {"broadcasts", NULL, TAKES_OBJECT},
    [DID_TAKE] = {"takes", "fails to take", TAKES_OBJECT},
    [DID_POST] = {"posts", NULL, TAKES_OBJECT},
    [DID_ARRIVE] = {"arrives at", NULL, TAKES_OBJECT},
    [DID_LEAVE] = {"leaves", NULL, TAKES_OBJECT},
    [DID_ONCE] = {"passes", NULL, TAKES_OBJECT},
    [DID_LOAD] = {"loads", NULL, TAKES_OLD_VALUE},
    [DID_STORE] = {"stores", NULL, TAKES_NEW_VALUE},
    [DID_UPDATE] = {"updates", "fails to change", TAKES_OLD_VALUE},
    [DID_SLEEP] = {"sleeps"},
};

const char *event_phrase(Arena *arena, const Model *model, Standing *standing,
                         const ModelEvent *event, const ModelEvent *after) {
    if (event->did == DID_NETWORK) {
        return event_words(arena, event);
    }
    const char *verb = phrases[event->did].verb;
    const ModelSite *site = verb ? &model->sites.items[event->site] : NULL;
    // A wait lets go of its mutex and takes it again, as everyone knows.
    if (!site || (site->mutex && (event->did == DID_LOCK || event->did == DID_UNLOCK))) {
        return NULL;
    }
    if (after && after->did == DID_FAIL && phrases[event->did].failed) {
        verb = phrases[event->did].failed;
    }
    switch (phrases[event->did].form) {
    case TAKES_NOTHING:
        return verb;
    case ONLY_IF_CHOSEN:
        return event->value ? verb : NULL;
    case TAKES_NUMBER:
        return arena_printf(arena, "%s %d", verb, event->value);
    case TAKES_THREAD:
        return arena_printf(arena, "%s %s", verb,
                            standing_thread(standing, (uint32_t)event->value)->name);
    default:
        break;
    }
    if (!site->object) {
        return NULL;
    }
    if (phrases[event->did].form == TAKES_OBJECT || event->value == INT32_MIN) {
        return arena_printf(arena, "%s `%s`", verb, site->object);
    }
    return arena_printf(arena, "%s `%s`, which %s %d", verb, site->object,
                        phrases[event->did].form == TAKES_OLD_VALUE ? "is" : "becomes",
                        event->value);
}

// A plain access is told if a step began at it, which is so of all that may race.
static bool is_worth_telling(const Trail *trail, uint32_t index) {
    const ModelEvent *event = &trail->events.items[index];
    return !did_access(event->did) || event->did == DID_FREE ||
           (index > 0 && event[-1].did == DID_RESUME && event[-1].site == event->site);
}

void tell_story(Arena *arena, const Model *model, const Trail *trail, Finding *finding) {
    Standing standing = standing_after(arena, trail, trail->events.count);
    Vec(Step) told = {0};
    bool is_in_cycle = false;
    for (uint32_t i = 0; i < trail->events.count; i++) {
        const ModelEvent *event = &trail->events.items[i];
        const char *phrase = is_worth_telling(trail, i)
                                 ? event_phrase(arena, model, &standing, event,
                                                i + 1 < trail->events.count ? event + 1 : NULL)
                                 : NULL;
        if (!phrase) {
            continue;
        }
        if (i >= trail->cycle_start && !is_in_cycle) {
            phrase = arena_printf(arena, "%s; from here on, the steps repeat for ever", phrase);
            is_in_cycle = true;
        }
        vec_push(arena, &told,
                 (Step){standing_thread(&standing, event->thread)->name,
                        model->sites.items[event->site].at, phrase});
    }
    uint32_t first = told.count > LONGEST_STORY ? told.count - LONGEST_STORY : 0;
    for (uint32_t i = first; i < told.count; i++) {
        told.items[i].left_out_before = i == first ? first : 0;
        vec_push(arena, &finding->steps, told.items[i]);
    }
    if (rule_is_temporal(finding->rule)) {
        if (finding->steps.count) {
            vec_last(&finding->steps).at_fault = true;
        }
        return;
    }
    vec_each(side, &finding->sides) {
        Side unheld = {.action = side->action, .object = side->object};
        vec_push(arena, &finding->steps,
                 (Step){side->thread, side->at, side_describe(arena, &unheld), true});
    }
}
