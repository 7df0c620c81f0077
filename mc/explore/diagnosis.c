#include "mc/explore/diagnosis.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "mc/explore/patterns.h"

enum {
    COMPARED_RUNS = 240,
    MOST_SECONDS = 3,
    MOST_SHOWN = 3,
};

// A triple says more than the pairs in it, so it wins unless it is clearly worse.
static const double worth_of_a_pair = 0.7;

typedef struct {
    Pattern pattern;
    // The failing run ended before the second access, a write, which passing runs have first. Runs
    // count for it if they lack that order.
    bool is_overdue;
    uint32_t failing, passing;
    double score;
} Suspect;

typedef struct {
    Arena *arena;
    Vec(Suspect) suspects;
    IntMap places;
    IntMap reads; // By site: the failing run's last entry.
    const Journal *sighted;
    uint32_t failing, passing;
} Comparison;

static void suspect_overdue_write(Comparison *comparison, const Pattern *pattern) {
    uint32_t read = 0;
    if (!pattern->entries[2] && wire_writes(pattern->entries[0]->kind) &&
        !int_map_get(&comparison->places, pattern->key, NULL) &&
        int_map_get(&comparison->reads, pattern->entries[1]->site, &read)) {
        Pattern reversed = {pattern->key,
                            {&comparison->sighted->entries[read],
                             arena_copy(comparison->arena, pattern->entries[0], sizeof(Entry))}};
        int_map_put(comparison->arena, &comparison->places, pattern->key,
                    comparison->suspects.count);
        vec_push(comparison->arena, &comparison->suspects, (Suspect){reversed, true});
    }
}

static void count_run(Comparison *comparison, const Journal *journal, uint64_t fault) {
    Lesson lesson;
    bool fails = sighting_find(journal, fault, &lesson);
    if (!fails && journal->result.ending != ENDING_EXIT && journal->result.ending != ENDING_IDLE) {
        return;
    }
    comparison->failing += fails;
    comparison->passing += !fails;
    Arena *scratch = arena_create();
    PatternVec patterns = patterns_find(scratch, journal, journal->result.entry_count);
    vec_each(pattern, &patterns) {
        uint32_t place = 0;
        if (!fails) {
            suspect_overdue_write(comparison, pattern);
        }
        if (int_map_get(&comparison->places, pattern->key, &place)) {
            comparison->suspects.items[place].failing += fails;
            comparison->suspects.items[place].passing += !fails;
        }
    }
    arena_destroy(scratch);
}

// Each run keeps to the failing one for a while, and then goes its own way.
static void compare_runs(Crew *crew, Arena *arena, const Sighting *sighting,
                         Comparison *comparison) {
    Script script = journal_script(arena, &sighting->journal, sighting->lesson.end);
    uint32_t length = script.turns.count;
    Orders orders = sighting_orders(sighting);
    uint64_t random = 0;
    double deadline = clock_seconds() + MOST_SECONDS;
    count_run(comparison, &sighting->journal, sighting->lesson.key);
    for (unsigned left = sighting_affords(sighting, COMPARED_RUNS);
         left-- && !crew->is_gone && !interrupt_pending() && clock_seconds() < deadline;) {
        orders.picker = left % 3 ? PICKER_POS : PICKER_IN_ORDER;
        orders.seed = board_random(&random);
        script.turns.count = left % 4 && length ? (uint32_t)(board_random(&random) % length) : 0;
        Journal journal = crew_run(crew, &orders, &script);
        count_run(comparison, &journal, sighting->lesson.key);
    }
}

static int compare_suspects(const void *left_item, const void *right_item) {
    const Suspect *left = left_item;
    const Suspect *right = right_item;
    int order = COMPARE(right->score, left->score);
    order = order ? order : COMPARE(left->pattern.entries[0], right->pattern.entries[0]);
    return order ? order : COMPARE(left->pattern.key, right->pattern.key);
}

// It must be in most failing runs, and clearly rarer in passing ones.
static double score_of(const Comparison *comparison, const Suspect *suspect) {
    double in_failing = (double)suspect->failing / comparison->failing;
    double in_passing = (double)suspect->passing / comparison->passing;
    if (in_failing < 0.5 || in_passing > 0.75 * in_failing) {
        return 0;
    }
    return (double)suspect->failing / (comparison->failing + suspect->passing) *
           (suspect->pattern.entries[2] ? 1 : worth_of_a_pair) *
           (suspect->is_overdue ? worth_of_a_pair : 1);
}

static Side side_of(const Namer *namer, Atlas *atlas, const Entry *entry) {
    Event event = atlas_event(atlas, entry);
    Named named = name_event(namer, &event);
    Side side = {named.at,
                 entry->flags & FLAG_FREE   ? ACTION_FREE
                 : wire_writes(entry->kind) ? ACTION_WRITE
                                            : ACTION_READ,
                 named.spelling, name_thread(namer, entry->thread)};
    name_frames(namer, event.site, &side.path);
    return side;
}

static const char *deed(Arena *arena, const Side *side, const char *object) {
    return arena_printf(arena, "%s %s at %s",
                        side->action == ACTION_READ    ? "reads"
                        : side->action == ACTION_WRITE ? "writes"
                                                       : "frees",
                        object, location_brief(arena, &side->at));
}

static const char *word_pattern(Arena *arena, const SideVec *sides, const Comparison *comparison,
                                const Suspect *suspect) {
    const Side *first = &sides->items[0];
    const Side *other = &sides->items[1];
    const char *name = first->object ? first->object : other->object;
    const char *object = name ? arena_printf(arena, "`%s`", name) : "shared memory";
    const char *story =
        sides->count == 2
            ? arena_printf(arena, "%s %s before %s %s", first->thread, deed(arena, first, object),
                           other->thread, deed(arena, other, "it"))
            : arena_printf(arena, "%s %s and %s, but in between %s %s", first->thread,
                           deed(arena, first, object), deed(arena, &sides->items[2], "it"),
                           other->thread, deed(arena, other, "it"));
    return arena_printf(arena, "%s (in %u of %u failing runs, and %u of %u passing)", story,
                        suspect->failing, comparison->failing, suspect->passing,
                        comparison->passing);
}

static void tell(const Namer *namer, Atlas *atlas, const Comparison *comparison, Finding *finding) {
    const Suspect *best = comparison->suspects.items;
    vec_each(suspect, &comparison->suspects) {
        if (suspect->score <= best->score / 2 || finding->cause.patterns.count == MOST_SHOWN) {
            break;
        }
        SideVec sides = {0};
        vec_reserve(namer->arena, &sides, COUNT_OF(suspect->pattern.entries));
        for (int i = 0; i < 3 && suspect->pattern.entries[i]; i++) {
            Side side = side_of(namer, atlas, suspect->pattern.entries[i]);
            vec_push(namer->arena, &sides, side);
            if (suspect == best && side.at.file && !finding_touches_line(finding, &side.at)) {
                vec_push(namer->arena, &finding->others, side);
            }
        }
        finding->cause.rule =
            best->pattern.entries[2] ? RULE_ATOMICITY_VIOLATION : RULE_ORDER_VIOLATION;
        vec_push(namer->arena, &finding->cause.patterns,
                 word_pattern(namer->arena, &sides, comparison, suspect));
    }
}

void diagnose(Crew *crew, const Prover *prover, const Sighting *sighting, Finding *finding) {
    Arena *scratch = arena_create();
    const Journal *journal = &sighting->journal;
    Comparison comparison = {scratch, .sighted = journal};
    for (uint32_t i = 0; i < sighting->lesson.end; i++) {
        if (entry_touches_memory(&journal->entries[i]) && wire_reads(journal->entries[i].kind)) {
            int_map_put(scratch, &comparison.reads, journal->entries[i].site, i);
        }
    }
    PatternVec patterns = patterns_find(scratch, journal, sighting->lesson.end);
    vec_reserve(scratch, &comparison.suspects, patterns.count);
    vec_each(pattern, &patterns) {
        int_map_put(scratch, &comparison.places, pattern->key, comparison.suspects.count);
        vec_push(scratch, &comparison.suspects, (Suspect){*pattern});
    }
    if (patterns.count || comparison.reads.count) {
        compare_runs(crew, scratch, sighting, &comparison);
    }
    if (comparison.passing) {
        vec_each(suspect, &comparison.suspects) {
            if (suspect->is_overdue) {
                suspect->failing = comparison.failing - suspect->failing;
                suspect->passing = comparison.passing - suspect->passing;
                atlas_site(&crew->knowledge->atlas, suspect->pattern.entries[1]->site);
            }
            suspect->score = score_of(&comparison, suspect);
        }
        vec_sort(&comparison.suspects, compare_suspects);
        Trace trace = transcribe(scratch, &crew->knowledge->atlas, journal, sighting->lesson.end);
        Namer namer = prover_namer(prover, prover->report->arena, &trace);
        tell(&namer, &crew->knowledge->atlas, &comparison, finding);
    }
    arena_destroy(scratch);
}
