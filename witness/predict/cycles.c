// Suspected deadlocks: threads that each take a lock while holding the one that the next wants.
#include "witness/predict/suspects.h"

enum {
    FIRST_INSTANCES = 2, // Of one thread's nesting of the same locks at one site; then rarer ones.
    SEARCH_BUDGET = 20000000,
};

typedef struct {
    Suspects *suspects;
    const Model *model;
    IndexVec *holding; // For each lock, the acquires that were made while holding it.
    Goal path;
    uint64_t budget;
} Search;

// Whether the acquire `wanting` can't go on while another thread stands at `holder`.
static bool is_kept_out(const Model *model, uint32_t wanting, uint32_t holder) {
    const Section *wanted = &model->sections.items[model->nodes.items[wanting].section];
    uint32_t count = 0;
    const uint32_t *held = model_lockset(model, model->nodes.items[holder].lockset, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (held[i] / 2 == wanted->lock && !(wanted->shared && held[i] % 2)) {
            return true;
        }
    }
    return false;
}

static bool fits_path(const Search *search, uint32_t next) {
    const Goal *path = &search->path;
    // Each cycle is found once, from its earliest node.
    bool fits =
        next > path->targets[0] && is_kept_out(search->model, path->targets[path->count - 1], next);
    for (uint32_t i = 0; fits && i < path->count; i++) {
        fits = model_may_meet(search->model, path->targets[i], next);
    }
    return fits;
}

static void extend(Search *search, uint32_t length) {
    const Model *model = search->model;
    Goal *path = &search->path;
    uint32_t last = path->targets[path->count - 1];
    if (path->count == length) {
        if (is_kept_out(model, last, path->targets[0])) {
            suspects_add(search->suspects, RULE_DEADLOCK, path);
        }
        return;
    }
    vec_each(next, &search->holding[model->sections.items[model->nodes.items[last].section].lock]) {
        if (search->budget == 0) {
            return;
        }
        search->budget--;
        if (fits_path(search, *next)) {
            path->targets[path->count++] = *next;
            extend(search, length);
            path->count--;
        }
    }
}

static IndexVec find_nested_acquires(Arena *scratch, Search *search) {
    const Model *model = search->model;
    IndexVec nested = {0};
    Tally nestings = {0};
    vec_each(section, &model->sections) {
        const Node *node = &model->nodes.items[section->acquire];
        if (node->lockset == 0 || node->event->flags & FLAG_MAY_FAIL ||
            section->acquire < model->trace->preamble_count) {
            continue;
        }
        uint32_t key[] = {node->thread, node->lockset, section->lock, node->event->site};
        uint32_t seen = ++*tally_of(scratch, &nestings, key, sizeof key);
        if (seen > FIRST_INSTANCES && (seen & (seen - 1))) {
            continue;
        }
        uint32_t count = 0;
        const uint32_t *held = model_lockset(model, node->lockset, &count);
        for (uint32_t i = 0; i < count; i++) {
            vec_push(scratch, &search->holding[held[i] / 2], section->acquire);
        }
        vec_push(scratch, &nested, section->acquire);
    }
    return nested;
}

// Peels off the locks that no nesting leads to. Those that are left are on a cycle or after one, so
// a program that keeps one order of locks needs no search.
static bool *find_locks_near_cycles(Arena *scratch, const Search *search) {
    const Model *model = search->model;
    uint32_t *ways_in = arena_array(scratch, uint32_t, model->lock_count);
    for (uint32_t lock = 0; lock < model->lock_count; lock++) {
        vec_each(acquire, &search->holding[lock]) {
            ways_in[model->sections.items[model->nodes.items[*acquire].section].lock]++;
        }
    }
    IndexVec peeled = {0};
    bool *is_near = arena_array(scratch, bool, model->lock_count);
    for (uint32_t lock = 0; lock < model->lock_count; lock++) {
        is_near[lock] = ways_in[lock] > 0;
        if (!is_near[lock]) {
            vec_push(scratch, &peeled, lock);
        }
    }
    while (peeled.count) {
        uint32_t lock = vec_pop(&peeled);
        vec_each(acquire, &search->holding[lock]) {
            uint32_t inner = model->sections.items[model->nodes.items[*acquire].section].lock;
            if (--ways_in[inner] == 0) {
                is_near[inner] = false;
                vec_push(scratch, &peeled, inner);
            }
        }
    }
    return is_near;
}

void suspects_add_cycles(Suspects *suspects) {
    const Model *model = suspects->model;
    Arena *scratch = arena_create();
    Search search = {suspects, model, arena_array(scratch, IndexVec, model->lock_count),
                     .budget = SEARCH_BUDGET};
    IndexVec nested = find_nested_acquires(scratch, &search);
    const bool *is_near_cycle = find_locks_near_cycles(scratch, &search);
    for (uint32_t length = 2; length <= MOST_TARGETS; length++) {
        vec_each(first, &nested) {
            if (is_near_cycle[model->sections.items[model->nodes.items[*first].section].lock]) {
                search.path = (Goal){{*first}, 1};
                extend(&search, length);
            }
        }
    }
    suspects->is_cut_short = search.budget == 0;
    arena_destroy(scratch);
}
