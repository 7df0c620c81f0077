// pre* and post* on random pushdown systems, against each other and an explicit search.
#include "base/hash.h"
#include "mc/pushdown/paths.h"
#include "tests/support/support.h"

enum {
    CONTROLS = 3,
    SYMBOLS = 3,
    MOST_DEPTH = 7, // Of the explicit search.
    ASKED_DEPTH = 3,
    ROOM = 256,
};

typedef struct {
    uint32_t control, depth;
    uint32_t stack[ROOM]; // From the bottom.
} Configuration;

typedef Vec(Configuration) ConfigurationVec;

static uint32_t draw(uint64_t *seed, uint32_t limit) {
    *seed = hash_combine(*seed, 1);
    return (uint32_t)(*seed >> 20) % limit;
}

static Pushdown generate(Arena *arena, uint64_t seed) {
    Pushdown pushdown = {CONTROLS, SYMBOLS};
    for (uint32_t left = 6 + draw(&seed, 14); left--;) {
        PushdownRule rule = {draw(&seed, CONTROLS)};
        rule.symbol = draw(&seed, SYMBOLS);
        rule.next_control = draw(&seed, CONTROLS);
        rule.length = draw(&seed, 3);
        rule.word[0] = draw(&seed, SYMBOLS);
        rule.word[1] = draw(&seed, SYMBOLS);
        vec_push(arena, &pushdown.rules, rule);
    }
    pushdown_index(arena, &pushdown);
    return pushdown;
}

static uint64_t key_of(const Configuration *configuration) {
    uint64_t key = configuration->control + 1;
    for (uint32_t i = 0; i < configuration->depth; i++) {
        key = key * (SYMBOLS + 1) + configuration->stack[i] + 1;
    }
    return key * ROOM + configuration->depth;
}

static bool apply(const PushdownRule *rule, Configuration *configuration) {
    if (!configuration->depth || rule->control != configuration->control ||
        rule->symbol != configuration->stack[configuration->depth - 1]) {
        return false;
    }
    configuration->control = rule->next_control;
    configuration->depth--;
    for (uint32_t i = rule->length; i--;) {
        configuration->stack[configuration->depth++] = rule->word[i];
    }
    return true;
}

static IntMap search_explicitly(Arena *arena, const Pushdown *pushdown, Configuration start) {
    ConfigurationVec pending = {0};
    IntMap seen = {0};
    vec_push(arena, &pending, start);
    int_map_put(arena, &seen, key_of(&start), true);
    while (pending.count) {
        Configuration from = vec_pop(&pending);
        vec_each(rule, &pushdown->rules) {
            Configuration next = from;
            if (apply(rule, &next) && next.depth <= MOST_DEPTH &&
                !int_map_get(&seen, key_of(&next), NULL)) {
                int_map_put(arena, &seen, key_of(&next), true);
                vec_push(arena, &pending, next);
            }
        }
    }
    return seen;
}

static ConfigurationVec list_shallow(Arena *arena) {
    ConfigurationVec all = {0};
    for (uint32_t i = 0; i < CONTROLS * SYMBOLS; i++) {
        vec_push(arena, &all, (Configuration){i / SYMBOLS, 1, {i % SYMBOLS}});
    }
    for (uint32_t i = 0; i < all.count && all.items[i].depth < ASKED_DEPTH; i++) {
        for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++) {
            Configuration deeper = all.items[i];
            deeper.stack[deeper.depth++] = symbol;
            vec_push(arena, &all, deeper);
        }
    }
    return all;
}

static Automaton automaton_of(Arena *arena, const Configuration *configuration) {
    Automaton automaton = {CONTROLS + configuration->depth};
    uint32_t from = configuration->control;
    for (uint32_t i = configuration->depth; i--; from = CONTROLS + i) {
        vec_push(arena, &automaton.transitions,
                 (Transition){from, configuration->stack[i], CONTROLS + i, 1});
    }
    return automaton;
}

static bool accepts(const Saturation *saturation, const Configuration *configuration,
                    Stack *stack) {
    IndexVec word = {0};
    for (uint32_t i = configuration->depth; i--;) {
        vec_push(saturation->arena, &word, configuration->stack[i]);
    }
    return stack_find(saturation, saturation->arena, configuration->control, &word, stack);
}

static void assert_leads(const Path *path, bool is_reversed, Configuration from,
                         const Configuration *goal) {
    for (uint32_t i = 0; i < path->count; i++) {
        cr_assert(apply(path->items[is_reversed ? path->count - 1 - i : i].rule, &from));
    }
    cr_assert_eq(key_of(&from), key_of(goal));
}

// Returns how many of the shallow configurations can be reached.
static unsigned assert_agreement(uint64_t seed) {
    Arena *arena = arena_create();
    Pushdown pushdown = generate(arena, seed);
    Configuration start = {0, 2, {seed % SYMBOLS, 0}};
    IntMap seen = search_explicitly(arena, &pushdown, start);
    ConfigurationVec goals = list_shallow(arena);
    Automaton first = automaton_of(arena, &start);
    Saturation after = {arena, &pushdown, &plain_weights, true};
    unsigned reached = 0;
    saturate_post(&after, &first);
    vec_each(goal, &goals) {
        Automaton last = automaton_of(arena, goal);
        Saturation before = {arena, &pushdown, &plain_weights, true};
        Stack stacks[2];
        Path paths[2] = {0};
        saturate_pre(&before, &last);
        bool follows = accepts(&after, goal, &stacks[0]);
        if (follows != accepts(&before, &start, &stacks[1]) ||
            follows < int_map_get(&seen, key_of(goal), NULL)) {
            cr_assert_fail("seed %lu, goal %lu: post* says %d", seed, key_of(goal), follows);
        }
        // The paths show that nothing is claimed beyond what the rules can do, at any depth.
        if (follows) {
            path_back(&after, arena, &stacks[0], &paths[0]);
            path_forth(&before, arena, &stacks[1], &paths[1]);
            assert_leads(&paths[0], true, start, goal);
            assert_leads(&paths[1], false, start, goal);
        }
        reached += follows;
        saturation_close(&before);
    }
    saturation_close(&after);
    arena_destroy(arena);
    return reached;
}

// HEDDLE_PROGRAMS and HEDDLE_SEED try more.
Test(saturation, pre_and_post_agree_with_an_explicit_search) {
    uint64_t first = setting("HEDDLE_SEED", 1);
    unsigned reached = 0;
    for (uint64_t i = 0; i < setting("HEDDLE_PROGRAMS", 60); i++) {
        reached += assert_agreement(first + i);
    }
    cr_assert_gt(reached, 300);
}
