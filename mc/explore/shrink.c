#include "mc/explore/shrink.h"

#include "base/clock.h"
#include "base/interrupt.h"

enum {
    BOUNDED_RUNS = 1000,
    EDITED_RUNS = 1000,
    MOST_WORK = 60000, // In turns, for each of the two.
    FEWEST_RUNS = 8,
    MOST_SECONDS = 4, // For programs that wait for the real clock.
};

typedef struct {
    Crew *crew;
    Arena *arena;
    Sighting best;
    Orders orders;
    unsigned runs_left;
    double deadline;
} Shrinker;

bool sighting_find(const Journal *journal, uint64_t key, Lesson *lesson) {
    Arena *scratch = arena_create();
    LessonVec lessons = lessons_sighted(scratch, journal);
    bool is_found = false;
    for (uint32_t i = 0; i < lessons.count && !is_found; i++) {
        *lesson = lessons.items[i];
        is_found = lesson->key == key;
    }
    arena_destroy(scratch);
    return is_found;
}

bool sighting_fails_allocation(const Sighting *sighting) {
    for (uint32_t i = 0; i < sighting->lesson.end; i++) {
        const Entry *entry = &sighting->journal.entries[i];
        if (entry->type == ENTRY_CHOICE && entry->kind == CHOICE_ALLOCATION && entry->outcome) {
            return true;
        }
    }
    return false;
}

Orders sighting_orders(const Sighting *sighting) {
    Orders orders = sighting->journal.orders;
    orders.picker = PICKER_IN_ORDER;
    orders.odds = 0;
    orders.asleep = 0;
    return orders;
}

unsigned sighting_affords(const Sighting *sighting, unsigned wanted) {
    uint64_t runs = FEWEST_RUNS +
                    MOST_WORK / run_work(&sighting->journal.result, sighting->journal.thread_count);
    return runs < wanted ? (unsigned)runs : wanted;
}

static uint32_t cost_of(const Sighting *sighting) {
    return journal_cost(&sighting->journal, sighting->lesson.end);
}

static uint32_t count_switches(const Sighting *sighting) {
    uint32_t switches = 0;
    for (uint32_t i = 0; i < sighting->lesson.end; i++) {
        const Entry *entry = &sighting->journal.entries[i];
        switches += entry->type == ENTRY_STOP && entry->other_thread != entry->thread;
    }
    return switches;
}

static bool may_run(Shrinker *shrinker) {
    bool may = shrinker->runs_left && !shrinker->crew->is_gone && !interrupt_pending() &&
               clock_seconds() < shrinker->deadline;
    shrinker->runs_left -= may;
    return may;
}

static bool take_if_simpler(Shrinker *shrinker, const Journal *journal) {
    Sighting found = {*journal};
    if (!sighting_find(journal, shrinker->best.lesson.key, &found.lesson)) {
        return false;
    }
    int order = COMPARE(cost_of(&found), cost_of(&shrinker->best));
    order = order ? order : COMPARE(count_switches(&found), count_switches(&shrinker->best));
    if (order < 0) {
        shrinker->best = (Sighting){journal_copy(shrinker->arena, journal), found.lesson};
    }
    return order < 0;
}

// All runs with no preemption come first, then those with one, and so on. So the first to show the
// fault has the fewest.
static void search_by_bound(Shrinker *shrinker) {
    Lane lane = {&strategies[STRATEGY_CHESS], {shrinker->arena}, true};
    while (lane.is_open && lane.tree.bound < cost_of(&shrinker->best) && may_run(shrinker)) {
        Arena *scratch = arena_create();
        Journal journal = crew_run_lane(shrinker->crew, &shrinker->orders, &lane, scratch);
        take_if_simpler(shrinker, &journal);
        arena_destroy(scratch);
    }
}

typedef enum {
    EDIT_DROP_CHOICE,
    EDIT_DROP_THREAD, // It then runs only once the script is over.
    EDIT_JOIN_EARLY,  // A stretch of one thread's turns is followed at once by its next.
    EDIT_JOIN_LATE,
    EDIT_KINDS,
} ScriptEdit;

static void add_turns(Arena *arena, Script *script, const IndexVec *turns, uint32_t first,
                      uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        vec_push(arena, &script->turns, turns->items[i]);
    }
}

static uint32_t skip_while(const IndexVec *turns, uint32_t place, uint32_t thread, bool is_its) {
    while (place < turns->count && (turns->items[place] == thread) == is_its) {
        place++;
    }
    return place;
}

static bool join_stretches(Arena *arena, const IndexVec *turns, uint32_t first, bool is_early,
                           Script *edited) {
    uint32_t thread = turns->items[first];
    uint32_t end = skip_while(turns, first, thread, true);
    uint32_t next = skip_while(turns, end, thread, false);
    uint32_t next_end = skip_while(turns, next, thread, true);
    add_turns(arena, edited, turns, 0, first);
    add_turns(arena, edited, turns, end, is_early ? end : next);
    add_turns(arena, edited, turns, first, end);
    add_turns(arena, edited, turns, next, next_end);
    add_turns(arena, edited, turns, end, is_early ? next : end);
    add_turns(arena, edited, turns, next_end, turns->count);
    return next < turns->count && (!first || turns->items[first - 1] != thread);
}

// Returns whether there is such an edit at that place.
static bool edit_script(Arena *arena, const Script *script, ScriptEdit edit, uint32_t place,
                        Script *edited) {
    const IndexVec *turns = &script->turns;
    for (uint32_t i = 0; i < script->choices.count; i++) {
        if (edit != EDIT_DROP_CHOICE || i != place) {
            vec_push(arena, &edited->choices, script->choices.items[i]);
        }
    }
    if (edit == EDIT_DROP_CHOICE) {
        add_turns(arena, edited, turns, 0, turns->count);
        return place < script->choices.count;
    }
    if (edit == EDIT_DROP_THREAD) {
        vec_each(thread, turns) {
            if (*thread != place) {
                vec_push(arena, &edited->turns, *thread);
            }
        }
        return edited->turns.count < turns->count;
    }
    return place < turns->count &&
           join_stretches(arena, turns, place, edit == EDIT_JOIN_EARLY, edited);
}

static bool try_edits(Shrinker *shrinker, ScriptEdit edit) {
    const Sighting *best = &shrinker->best;
    Script script = journal_script(shrinker->arena, &best->journal, best->lesson.end);
    uint32_t places = edit == EDIT_DROP_CHOICE   ? script.choices.count
                      : edit == EDIT_DROP_THREAD ? best->journal.thread_count
                                                 : script.turns.count;
    bool has_gained = false;
    for (uint32_t place = places; place-- && shrinker->runs_left;) {
        Arena *scratch = arena_create();
        Script edited = {0};
        if (edit_script(scratch, &script, edit, place, &edited) && may_run(shrinker)) {
            Journal journal = crew_run(shrinker->crew, &shrinker->orders, &edited);
            if (take_if_simpler(shrinker, &journal)) {
                script = journal_script(shrinker->arena, &best->journal, best->lesson.end);
                has_gained = true;
            }
        }
        arena_destroy(scratch);
    }
    return has_gained;
}

Sighting shrink(Crew *crew, Arena *arena, Sighting sighting) {
    Shrinker shrinker = {crew,
                         arena,
                         sighting,
                         sighting_orders(&sighting),
                         sighting_affords(&sighting, EDITED_RUNS),
                         clock_seconds() + MOST_SECONDS};
    for (bool has_gained = true; has_gained;) {
        has_gained = false;
        for (ScriptEdit edit = 0; edit < EDIT_KINDS; edit++) {
            has_gained |= try_edits(&shrinker, edit);
        }
    }
    shrinker.runs_left = sighting_affords(&sighting, BOUNDED_RUNS);
    search_by_bound(&shrinker);
    return shrinker.best;
}
