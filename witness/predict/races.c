// Suspected races: each access meets the earlier ones of other threads that touched the same cell.
#include <string.h>

#include "witness/predict/closure.h"

enum {
    MOST_RECENT = 256,         // Kinds of access that are remembered for one cell.
    CLOSURE_BUDGET = 40000000, // In threads, summed over the closures.
};

// The accesses of a cell that are alike in thread, site, kind and lockset.
typedef struct {
    uint32_t first_use, last_use;
    uint32_t thread, site, lockset;
    uint8_t kind;
} Series;

typedef Vec(Series) SeriesVec;

typedef struct {
    Suspects *suspects;
    const Model *model;
    Arena *scratch;
    uint32_t *earlier_use; // In its series, or NONE.
    IntMap tried;          // By series and thread: the last use that no closure leaves out.
    uint32_t *reach;
    int64_t budget;
} Search;

// An access that one closure takes in is in that of every later access of the same thread, so each
// is tried only once for a thread. That finds every sync-preserving race.
static void try_closures(Search *search, const Series *series, uint32_t index, Suspect *suspect) {
    const Model *model = search->model;
    uint64_t key = pair_key(series->first_use, model->nodes.items[index].thread);
    uint32_t tried = NONE;
    int_map_get(&search->tried, key, &tried);
    const uint32_t *past = model->nodes.items[model_previous(model, index)].past;
    uint32_t seen = series->thread < past[0] ? past[1 + series->thread] : 0;
    for (uint32_t use = series->last_use; use != NONE && use != tried && search->budget > 0;
         use = search->earlier_use[use]) {
        Goal goal = {{model->uses.items[use].node, index}, 2};
        if (model->nodes.items[goal.targets[0]].position < seen) {
            break;
        }
        search->budget -= model->thread_count;
        memset(search->reach, 0, model->thread_count * sizeof *search->reach);
        if (model_previous(model, goal.targets[0]) != NONE &&
            closure_reach(model, &goal, search->reach)) {
            suspect_prefer(suspect, &goal);
            return;
        }
    }
    int_map_put(search->scratch, &search->tried, key, series->last_use);
}

static void compare_with_recent(Search *search, SeriesVec *recent, const Use *use) {
    const Model *model = search->model;
    const Node *node = &model->nodes.items[use->node];
    uint32_t use_index = (uint32_t)(use - model->uses.items);
    Series own = {use_index,         use_index,     node->thread,
                  node->event->site, node->lockset, node->event->kind};
    search->earlier_use[use_index] = NONE;
    uint32_t kept = 0;
    for (uint32_t i = recent->count == MOST_RECENT; i < recent->count; i++) {
        Series other = recent->items[i];
        if (other.thread == own.thread && other.site == own.site && other.kind == own.kind &&
            other.lockset == own.lockset) {
            own.first_use = other.first_use;
            search->earlier_use[use_index] = other.last_use;
            continue;
        }
        recent->items[kept++] = other;
        if (other.thread == own.thread || !wire_kinds_race(other.kind, own.kind) ||
            (other.lockset == own.lockset && own.lockset &&
             model_locksets_exclude(model, own.lockset, own.lockset))) {
            continue;
        }
        Goal goal = {{model->uses.items[other.last_use].node, use->node}, 2};
        if (model_may_meet(model, goal.targets[0], use->node)) {
            Suspect *suspect = suspects_add(search->suspects, RULE_DATA_RACE, &goal);
            if (!suspect->is_closed) {
                try_closures(search, &other, use->node, suspect);
            }
        }
    }
    recent->count = kept;
    vec_push(search->scratch, recent, own);
}

void suspects_add_races(Suspects *suspects) {
    const Model *model = suspects->model;
    Arena *scratch = arena_create();
    Search search = {suspects,
                     model,
                     scratch,
                     arena_array(scratch, uint32_t, model->uses.count),
                     .reach = arena_array(scratch, uint32_t, model->thread_count),
                     CLOSURE_BUDGET};
    SeriesVec *recent = arena_array(scratch, SeriesVec, model->cells.count);
    vec_each(use, &model->uses) {
        if (use->node < model->nodes.count &&
            !event_may_be_signal_flag(model->nodes.items[use->node].event)) {
            compare_with_recent(&search, &recent[use->cell], use);
        }
    }
    arena_destroy(scratch);
}
