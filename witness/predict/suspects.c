#include "witness/predict/suspects.h"

#include <string.h>

#include "base/hash.h"

enum {
    FIRST_SIGHTINGS = 3,
    SMALL_MODEL = 1000,
    MOST_VARIANTS = 4,
};

static bool is_kept_sighting(uint64_t sighting) {
    if (sighting <= FIRST_SIGHTINGS) {
        return true;
    }
    uint64_t kept = 6;
    while (kept < sighting) {
        kept *= 4;
    }
    return kept == sighting;
}

// One line may touch several variables, through a macro or a pointer. Where that is cheap, the
// first few cells of the same lines are suspects of their own.
static uint32_t variant_of(Suspects *suspects, const uint32_t *key, size_t size, const Goal *goal) {
    const Model *model = suspects->model;
    if (key[0] != RULE_DATA_RACE || model->nodes.count > SMALL_MODEL) {
        return 0;
    }
    uint32_t *count = tally_of(suspects->arena, &suspects->variant_counts, key, size);
    uint64_t cell = hash_bytes(key, size, model->nodes.items[goal->targets[1]].event->object);
    uint32_t variant = int_map_get_or_put(suspects->arena, &suspects->variants, cell, *count);
    *count += variant == *count && *count + 1 < MOST_VARIANTS;
    return variant;
}

static bool is_same_pair(const Goal *left, const Goal *right) {
    return left->targets[0] == right->targets[0] && left->targets[1] == right->targets[1];
}

Suspect *suspects_add(Suspects *suspects, Rule rule, const Goal *goal) {
    const uint32_t harmed[MOST_TARGETS] = {goal->victim, goal->rival};
    const uint32_t *nodes = rule_is_harm(rule) ? harmed : goal->targets;
    uint32_t key[1 + MOST_TARGETS] = {rule};
    for (uint32_t i = 0; i < goal->count; i++) {
        key[1 + i] = suspects->site_lines[suspects->model->nodes.items[nodes[i]].event->site];
    }
    qsort(key + 1, goal->count, sizeof *key, compare_indexes);
    size_t size = (1 + goal->count) * sizeof *key;
    key[0] += RULE_COUNT * variant_of(suspects, key, size, goal);
    uint32_t index = intern_bytes(suspects->arena, &suspects->by_lines, key, size);
    if (index == suspects->list.count) {
        vec_push(suspects->arena, &suspects->list, (Suspect){rule});
    }
    Suspect *suspect = &suspects->list.items[index];
    const Goal *last = suspect->goal_count ? &suspect->goals[suspect->goal_count - 1] : NULL;
    bool is_repeat = last && rule == RULE_DATA_RACE && is_same_pair(last, goal);
    if (!is_repeat && is_kept_sighting(++suspect->sightings) && suspect->goal_count < MOST_GOALS) {
        suspect->goals[suspect->goal_count++] = *goal;
    }
    return suspect;
}

void suspect_prefer(Suspect *suspect, const Goal *goal) {
    uint32_t place = 0;
    while (place < suspect->goal_count && !is_same_pair(&suspect->goals[place], goal)) {
        place++;
    }
    place -= place == MOST_GOALS;
    suspect->goal_count += place == suspect->goal_count;
    memmove(suspect->goals + 1, suspect->goals, place * sizeof *goal);
    suspect->goals[0] = *goal;
    suspect->is_closed = true;
}

Suspects suspects_find(Arena *arena, const Model *model) {
    const Trace *trace = model->trace;
    Suspects suspects = {arena, model,
                         .site_lines = arena_array(arena, uint32_t, trace->sites.count)};
    Interner lines = {0};
    for (uint32_t site = 0; site < trace->sites.count; site++) {
        Location at = trace_site_location(trace, site);
        const char *name = at.file ? arena_printf(arena, "%u:%s", at.line, at.file)
                                   : arena_printf(arena, "%u", site);
        suspects.site_lines[site] = intern_string(arena, &lines, name);
    }
    suspects_add_races(&suspects);
    suspects_add_cycles(&suspects);
    return suspects;
}
