#include "witness/predict/suspects.h"

#include "base/hash.h"

enum {
    FIRST_SIGHTINGS = 3,
    SMALL_MODEL = 1000,
    MOST_VARIANTS = 4,
    MOST_RECENT = 128, // Accesses remembered for one cell.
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

void suspects_add(Suspects *suspects, Rule rule, const Goal *goal) {
    uint32_t key[1 + MOST_TARGETS] = {rule};
    for (uint32_t i = 0; i < goal->count; i++) {
        key[1 + i] =
            suspects->site_lines[suspects->model->nodes.items[goal->targets[i]].event->site];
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
    bool is_repeat = last && rule == RULE_DATA_RACE && last->targets[0] == goal->targets[0] &&
                     last->targets[1] == goal->targets[1];
    if (!is_repeat && is_kept_sighting(++suspect->sightings) && suspect->goal_count < MOST_GOALS) {
        suspect->goals[suspect->goal_count++] = *goal;
    }
}

// C lets a handler share a `volatile sig_atomic_t`, and a trace can't tell one from an int.
static bool may_be_signal_flag(const Event *event) {
    return event->flags & FLAG_IN_HANDLER && event->size == sizeof(int);
}

static void compare_with_recent(Suspects *suspects, Arena *scratch, IndexVec *recent,
                                uint32_t index) {
    const Model *model = suspects->model;
    const Event *event = model->nodes.items[index].event;
    uint32_t kept = 0;
    uint32_t first = recent->count == MOST_RECENT;
    for (uint32_t i = first; i < recent->count; i++) {
        uint32_t other = recent->items[i];
        const Event *earlier = model->nodes.items[other].event;
        if (wire_kinds_race(earlier->kind, event->kind) && model_may_meet(model, other, index)) {
            suspects_add(suspects, RULE_DATA_RACE, &(Goal){{other, index}, 2});
        }
        if (earlier->thread != event->thread || earlier->site != event->site ||
            earlier->kind != event->kind ||
            model->nodes.items[other].lockset != model->nodes.items[index].lockset) {
            recent->items[kept++] = other;
        }
    }
    recent->count = kept;
    vec_push(scratch, recent, index);
}

// Each access meets the latest one of every other thread and site that touched the same cell.
void suspects_add_races(Suspects *suspects) {
    const Model *model = suspects->model;
    Arena *scratch = arena_create();
    IndexVec *recent = arena_array(scratch, IndexVec, model->cells.count);
    for (uint32_t index = 0; index < model->nodes.count; index++) {
        const Node *node = &model->nodes.items[index];
        if (may_be_signal_flag(node->event)) {
            continue;
        }
        each_use(use, model, node) {
            compare_with_recent(suspects, scratch, &recent[use->cell], index);
        }
    }
    arena_destroy(scratch);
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
