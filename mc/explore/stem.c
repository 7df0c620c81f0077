#include "mc/explore/stem.h"

#include "mc/explore/races.h"
#include "witness/replay/steps.h"

enum {
    SWITCHES_BEFORE_THE_END = 4,
    WATCHED_SUSPICION = 4, // More than a race between two suspect lines comes to.
};

typedef struct {
    Namer namer;
    Arena *arena;
    const Journal *journal;
    Lookout *lookout;
    const LocationVec *suspects;
} Cutter;

static bool is_watched(const Cutter *cutter, uint32_t index) {
    return lookout_watches(cutter->lookout, &cutter->namer, cutter->arena, cutter->journal, index);
}

static unsigned suspicion_of(const Cutter *cutter, uint32_t index) {
    const Trace *trace = cutter->namer.trace;
    Location at = trace_site_location(trace, trace->events.items[index].site);
    bool is_suspect = false;
    vec_each(line, cutter->suspects) {
        is_suspect |= location_same_line(line, &at);
    }
    return WATCHED_SUSPICION * is_watched(cutter, index) + is_suspect;
}

// Before the last few switches that the stem asked for.
static uint32_t near_the_end(const Journal *journal) {
    uint32_t place = journal->result.entry_count;
    for (unsigned left = SWITCHES_BEFORE_THE_END; place && left;) {
        const Entry *entry = &journal->entries[--place];
        left -= entry->type == ENTRY_STOP && entry->marks & MARK_PLANNED;
    }
    while (place < journal->result.entry_count && journal->entries[place].type != ENTRY_OPERATION) {
        place++;
    }
    return place;
}

static uint32_t find_suspect(const Cutter *cutter, const UnorderedVec *pairs) {
    const Journal *journal = cutter->journal;
    uint32_t suspect = NONE;
    unsigned most = 0;
    vec_each(pair, pairs) {
        unsigned suspicion =
            1 + suspicion_of(cutter, pair->earlier) + suspicion_of(cutter, pair->later);
        suspect = suspicion > most ? pair->earlier : suspect;
        most = suspicion > most ? suspicion : most;
    }
    for (uint32_t i = 0; most <= WATCHED_SUSPICION && i < journal->result.entry_count; i++) {
        if (is_watched(cutter, i)) {
            return i;
        }
    }
    return suspect == NONE ? near_the_end(journal) : suspect;
}

Launch stem_cut(Crew *crew, const Prover *prover, const Orders *orders, Lookout *lookout,
                const LocationVec *suspects) {
    Arena *arena = crew->arena;
    Knowledge *knowledge = crew->knowledge;
    Journal journal = crew_run(crew, orders, &(Script){0});
    Trace trace = transcribe(arena, &knowledge->atlas, &journal, journal.result.entry_count);
    UnorderedVec pairs = races_find(arena, &journal);
    vec_each(pair, &pairs) {
        knowledge_learn(knowledge, &journal,
                        &(Lesson){LESSON_UNORDERED, 0, pair->earlier, pair->later + 1});
    }
    Cutter cutter = {prover_namer(prover, arena, &trace), arena, &journal, lookout, suspects};
    uint32_t suspect = find_suspect(&cutter, &pairs);
    if (suspect >= trace.events.count) {
        return (Launch){0};
    }
    Event *stop = &trace.events.items[suspect];
    stop->object = stop->kind;
    stop->ordinal = wire_is_sync(stop->kind) ? 0 : journal.entries[suspect].cause;
    stop->value = stop->kind == EVENT_USE ? stop->ordinal : 0;
    stop->kind = NOTE_STOP;
    trace.events.count = suspect + 1;
    return (Launch){steps_between(arena, &trace, 0, suspect + 1),
                    .choices = transcribe_choices(arena, &trace, &journal)};
}
