#include "analyzer/passes/counted_loops.h"

// A loop of `limit` plus `excess` turns, if its step is 1. A constant limit is NULL.
typedef struct {
    const Symbol *limit;
    int64_t excess, step;
} Turns;

static bool is_small_constant(const Term *term) {
    return term->kind == TERM_CONSTANT && term->number > -INT32_MAX && term->number < INT32_MAX;
}

static bool count_turns(const Outline *outline, const Loop *loop, Turns *turns) {
    const Term *test = loop ? outline->blocks[loop->header].operand : NULL;
    if (!test || test->kind != TERM_OPERATION ||
        (test->operation != OPERATOR_LESS && test->operation != OPERATOR_LESS_EQUAL) ||
        !term_is_counter(test->left) || !is_small_constant(test->left->inputs.items[0])) {
        return false;
    }
    const Term *limit = test->right;
    *turns = (Turns){
        .excess = (test->operation == OPERATOR_LESS_EQUAL) - test->left->inputs.items[0]->number,
        .step = test->left->number,
    };
    if (limit->kind == TERM_OPERATION && limit->operation <= OPERATOR_SUBTRACT &&
        is_small_constant(limit->right)) {
        turns->excess += limit->right->number * (limit->operation == OPERATOR_ADD ? 1 : -1);
        limit = limit->left;
    }
    if (is_small_constant(limit)) {
        turns->excess += limit->number;
    } else {
        turns->limit = limit->symbol;
    }
    return true;
}

bool counter_bounds(const Outline *outline, const Term *counter, uint32_t block, int64_t *first,
                    int64_t *end) {
    const Loop *loop = term_is_counter(counter) ? outline->graph.blocks[counter->block].loop : NULL;
    Turns turns;
    if (!loop || !count_turns(outline, loop, &turns) || turns.limit || turns.step < 0 ||
        outline->blocks[loop->header].operand->left != counter || block == loop->header ||
        !loop_contains(loop, &outline->graph.blocks[block])) {
        return false;
    }
    *first = counter->inputs.items[0]->number;
    *end = *first + turns.excess;
    return *first >= 0 && *end > *first;
}

bool counter_starts_at(const Term *counter, int64_t value) {
    const Term *start = term_is_counter(counter) ? counter->inputs.items[0] : NULL;
    return start && start->kind == TERM_CONSTANT && start->number == value;
}

bool loop_falls_short(const Outline *outline, const Loop *loop, const Outline *other_outline,
                      const Loop *other) {
    Turns mine;
    Turns theirs;
    if (!count_turns(outline, loop, &mine) || !count_turns(other_outline, other, &theirs)) {
        return false;
    }
    bool are_comparable = mine.limit == theirs.limit &&
                          (outline == other_outline || !mine.limit || mine.limit->is_static);
    return are_comparable && (mine.excess < theirs.excess || mine.step > theirs.step);
}
