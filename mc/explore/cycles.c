#include "mc/explore/cycles.h"

#include "core/cycle_wording.h"
#include "witness/replay/steps.h"
#include "witness/replay/story.h"

enum {
    PUMPED_TURNS = 20000,
    REPLAYED_LAPS = 3,
    MOST_JUDGED_CYCLES = 3, // In one run.
};

// What a thread does in the cycle.
typedef struct {
    bool moves, fails, writes;
    const Entry *place; // Where it fails, or else its first operation.
} Doings;

static Doings *find_doings(Arena *arena, const Journal *journal, const Cycle *cycle) {
    Doings *all = arena_array(arena, Doings, journal->thread_count);
    for (uint32_t i = cycle->first; i < cycle->last; i++) {
        const Entry *entry = &journal->entries[i];
        Doings *doings = &all[entry->thread];
        if (entry->type != ENTRY_OPERATION) {
            continue;
        }
        bool fails = entry->flags & FLAG_FAILED && entry->kind != EVENT_WAKE;
        bool tells_more =
            doings->place && !entry_has_object(doings->place) && entry_has_object(entry);
        if (!doings->moves || tells_more || (fails && !doings->fails)) {
            doings->place = entry;
        }
        doings->moves = true;
        doings->fails |= fails;
        doings->writes |= wire_writes(entry->kind) && !(entry->marks & MARK_OWN_STACK);
    }
    return all;
}

static bool gets_nowhere(const Doings *doings) {
    return doings->moves && !doings->writes;
}

static bool is_fair(const uint32_t *last_enabled, const uint32_t *last_moved, uint32_t first) {
    for (uint32_t thread = 0; thread < MASKED_THREADS; thread++) {
        if (last_enabled[thread] > first && last_moved[thread] <= first) {
            return false;
        }
    }
    return true;
}

static bool is_faulty(Arena *arena, const Journal *journal, bool can_end, Cycle *cycle) {
    const Doings *doings = find_doings(arena, journal, cycle);
    bool is_stuck = can_end;
    cycle->signature = 0;
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        is_stuck |= gets_nowhere(&doings[i]);
        cycle->signature += doings[i].moves ? key_mix(doings[i].place->site, i) : 0;
    }
    return is_stuck && cycle->signature;
}

bool cycle_find(Arena *arena, const Journal *journal, bool can_end, Cycle *cycle) {
    // Each holds 1 + the index of a turn.
    uint32_t last_enabled[MASKED_THREADS] = {0};
    uint32_t last_moved[MASKED_THREADS] = {0};
    IntMap first_turns = {0};
    unsigned tries = 0;
    journal_each(entry, journal) {
        uint32_t index = (uint32_t)(entry - journal->entries);
        if (entry->type == ENTRY_CHOICE && entry->alternative) {
            first_turns = (IntMap){0}; // A cycle can't count on that choice for ever.
        }
        if (entry->type != ENTRY_TURN || journal->thread_count > MASKED_THREADS) {
            continue;
        }
        *cycle = (Cycle){int_map_get_or_put(arena, &first_turns, entry->state, index), index};
        if (cycle->first < index && is_fair(last_enabled, last_moved, cycle->first) &&
            tries++ < MOST_JUDGED_CYCLES && is_faulty(arena, journal, can_end, cycle)) {
            return true;
        }
        for (uint64_t rest = entry->enabled; rest; rest &= rest - 1) {
            last_enabled[__builtin_ctzll(rest)] = index + 1;
        }
        last_moved[entry->thread] = index + 1;
    }
    return false;
}

Script cycle_script(Arena *arena, const Journal *journal, const Cycle *cycle) {
    uint32_t stem = journal_script(arena, journal, cycle->first).turns.count;
    Script script = journal_script(arena, journal, cycle->last);
    uint32_t length = script.turns.count - stem;
    for (uint32_t i = 0; i < PUMPED_TURNS + REPLAYED_LAPS * length; i++) {
        vec_push(arena, &script.turns, script.turns.items[stem + i]);
    }
    return script;
}

bool cycle_launch(Arena *arena, Atlas *atlas, const Journal *pumped, const Cycle *cycle,
                  Launch *launch) {
    if (pumped->result.ending != ENDING_CUT || pumped->result.unseen & UNSEEN_SCRIPT ||
        pumped->result.entry_count <= cycle->last) {
        return false;
    }
    uint32_t stem = journal_script(arena, pumped, cycle->first).turns.count;
    uint32_t length = journal_script(arena, pumped, cycle->last).turns.count - stem;
    IndexVec laps = {0};
    uint32_t turns = 0;
    journal_each(entry, pumped) {
        if (entry->type == ENTRY_TURN && turns++ >= stem && (turns - 1 - stem) % length == 0) {
            vec_push(arena, &laps, (uint32_t)(entry - pumped->entries));
        }
    }
    if (laps.count <= REPLAYED_LAPS ||
        pumped->entries[vec_last(&laps)].state != pumped->entries[cycle->first].state) {
        return false;
    }
    Trace trace = transcribe(arena, atlas, pumped, laps.items[REPLAYED_LAPS]);
    *launch =
        (Launch){.choices = transcribe_choices(arena, &trace, pumped), .expected = FAULT_CYCLE};
    // The stop that follows a turn repeats the one before it.
    for (uint32_t lap = 0; lap <= REPLAYED_LAPS; lap++) {
        ScheduleStepVec steps =
            steps_between(arena, &trace, lap ? laps.items[lap - 1] + 2 : 0, laps.items[lap]);
        vec_append(arena, &launch->steps, &steps);
        vec_push(arena, &launch->steps, (ScheduleStep){.mark = MARK_LAP});
    }
    return !launch->steps.items[0].mark;
}

static Side side_of(const Namer *namer, const Journal *journal, const Entry *entry) {
    const Event *event = &namer->trace->events.items[entry - journal->entries];
    Named named =
        entry_has_object(entry) ? name_event(namer, event) : (Named){name_site(namer, event->site)};
    Side side = {named.at, ACTION_RETRY, named.spelling, name_thread(namer, entry->thread)};
    name_frames(namer, event->site, &side.path);
    return side;
}

// A thread that fails loses to one that does not. One that only looks loses to a writer.
static bool loses_to(const Doings *loser, const Doings *winner) {
    return winner->moves && !winner->fails && gets_nowhere(loser) &&
           (loser->fails || winner->writes);
}

Finding cycle_describe(const Namer *namer, const Journal *journal, const Cycle *cycle) {
    Arena *arena = namer->arena;
    const Doings *doings = find_doings(arena, journal, cycle);
    uint32_t count = journal->thread_count;
    Finding finding = {RULE_LIVELOCK, EVIDENCE_PREDICTED, .confidence = CONFIDENCE_HIGH};
    for (uint32_t pair = 0; pair < count * count && !finding.sides.count; pair++) {
        if (loses_to(&doings[pair / count], &doings[pair % count])) {
            finding.rule = RULE_STARVATION;
            vec_push(arena, &finding.sides, side_of(namer, journal, doings[pair / count].place));
            vec_push(arena, &finding.sides, side_of(namer, journal, doings[pair % count].place));
        }
    }
    for (uint32_t i = 0; i < count && finding.rule == RULE_LIVELOCK; i++) {
        if (doings[i].moves) {
            vec_push(arena, &finding.sides, side_of(namer, journal, doings[i].place));
        }
    }
    finding_word_cycle(arena, &finding);
    EventList events = {0};
    for (uint32_t i = cycle->first; i < cycle->last; i++) {
        vec_push(arena, &events, &namer->trace->events.items[i]);
    }
    story_tell(namer, &events, &(EventList){0}, &finding);
    return finding;
}
