#include "mc/pushdown/pushdown.h"

void pushdown_index(Arena *arena, Pushdown *pushdown) {
    pushdown->by_head =
        arena_array(arena, IndexVec, (size_t)pushdown->control_count * pushdown->symbol_count);
    for (uint32_t i = 0; i < pushdown->rules.count; i++) {
        const PushdownRule *rule = &pushdown->rules.items[i];
        vec_push(arena, (IndexVec *)pushdown_rules_at(pushdown, rule->control, rule->symbol), i);
    }
}

static Weight either(void *context, Weight left, Weight right) {
    (void)context;
    return left || right;
}

static Weight both(void *context, Weight left, Weight right) {
    (void)context;
    return left && right;
}

static Weight only_left(void *context, Weight left, Weight right) {
    (void)context;
    return left && !right;
}

static Weight extend(void *context, const Extension *extension) {
    (void)context, (void)extension;
    return 1;
}

static void release(void *context, Weight weight) {
    (void)context, (void)weight;
}

static Weight beneath(void *context, Weight instance) {
    (void)context;
    return instance;
}

static void explain(void *context, Extension *extension, Weight result) {
    (void)context, (void)extension, (void)result;
}

const Weights plain_weights = {NULL, either, only_left, extend, release, both, beneath, explain};
