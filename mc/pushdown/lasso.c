// LTL on a sequential program, by the repeating heads of Bouajjani, Esparza and Maler. A run breaks
// the formula if its product with the claim comes to a control state and a top of the stack, and
// from there to the same again, through an accepting state and without touching the stack beneath.
//
// A control state is one of the claim, times 2, plus 1 once an accepting one has been passed.
#include "mc/pushdown/search.h"

typedef struct {
    Search *search;
    Pushdown product;
    // The symbol of a run that nothing can save. Its control state is 0 where a replay can stop.
    uint32_t broken;
    Saturation reached;
} Lasso;

static void add_rule(Lasso *lasso, PushdownRule rule, uint32_t from, uint32_t into) {
    bool accepts = lasso->search->claim->is_accepting.items[into];
    for (uint32_t has_passed = 0; has_passed < 2; has_passed++) {
        rule.control = 2 * from + has_passed;
        rule.next_control = 2 * into + (has_passed || accepts);
        vec_push(lasso->search->arena, &lasso->product.rules, rule);
    }
}

static uint32_t add_meaning(Search *search, uint32_t move, const Expr *condition) {
    vec_push(search->arena, &search->relations.meanings, (Meaning){move, condition});
    return search->relations.meanings.count - 1;
}

// The formula has no `next`, so the claim need only move where the globals may be about to change,
// and once in each loop.
static void add_point(Lasso *lasso, uint32_t index, const Expr *const *conditions) {
    Search *search = lasso->search;
    const Claim *claim = search->claim;
    const Point *point = &search->system->points.items[index];
    bool is_watched = point->is_stop || point->is_head;
    vec_each(number, pushdown_rules_at(&search->pushdown, 0, index)) {
        PushdownRule rule = search->pushdown.rules.items[*number];
        uint32_t move = rule.meaning;
        for (uint32_t state = 0; !is_watched && state < 2 * claim->is_accepting.count; state++) {
            rule.control = rule.next_control = state;
            vec_push(search->arena, &lasso->product.rules, rule);
        }
        for (uint32_t i = 0; is_watched && i < claim->edges.count; i++) {
            if (claim->edges.items[i].to != NOWHERE) {
                rule.meaning = add_meaning(search, move, conditions[i]);
                add_rule(lasso, rule, claim->edges.items[i].from, claim->edges.items[i].to);
            }
        }
    }
    for (uint32_t i = 0; is_watched && i < claim->edges.count; i++) {
        if (claim->edges.items[i].to == NOWHERE) {
            PushdownRule rule = {2 * claim->edges.items[i].from,
                                 index,
                                 !point->is_stop,
                                 1,
                                 {lasso->broken},
                                 add_meaning(search, NOWHERE, conditions[i])};
            vec_push(search->arena, &lasso->product.rules, rule);
            rule.control++;
            vec_push(search->arena, &lasso->product.rules, rule);
        }
    }
}

static void build_product(Lasso *lasso) {
    Search *search = lasso->search;
    const Claim *claim = search->claim;
    const Expr **conditions = arena_array(search->arena, const Expr *, claim->edges.count);
    for (uint32_t i = 0; i < claim->edges.count; i++) {
        conditions[i] = claim_condition(claim, &claim->edges.items[i], search->system);
    }
    lasso->broken = symbol_resuming(search->system, 0);
    lasso->product = (Pushdown){2 * claim->is_accepting.count, search->pushdown.symbol_count,
                                .ranks = search->pushdown.ranks};
    for (uint32_t i = 0; i < search->system->points.count; i++) {
        add_point(lasso, i, conditions);
    }
    pushdown_index(search->arena, &lasso->product);
}

static Automaton only(const Lasso *lasso, uint32_t control, uint32_t symbol, Weight weight) {
    Automaton automaton = {lasso->product.control_count + 1};
    vec_push(lasso->search->arena, &automaton.transitions,
             (Transition){control, symbol, lasso->product.control_count, weight});
    return automaton;
}

// Whatever the values are, which is far cheaper to ask.
static bool may_repeat(const Lasso *lasso, const Transition *head) {
    Arena *arena = arena_create();
    const Pushdown *product = &lasso->product;
    Automaton goal = {product->control_count + 1};
    vec_push(arena, &goal.transitions,
             (Transition){head->from, head->symbol, product->control_count, 1});
    vec_each(move, &lasso->search->system->moves) {
        if (move->kind == MOVE_CALL) {
            vec_push(arena, &goal.transitions,
                     (Transition){product->control_count, move->back, product->control_count, 1});
        }
    }
    Saturation before = {arena, product, &plain_weights};
    saturate_pre(&before, &goal);
    bool may = stack_find(&before, arena, head->from - 1,
                          &(IndexVec){(uint32_t[]){head->symbol}, 1}, &(Stack){0});
    arena_destroy(arena);
    return may;
}

static void add_context(Search *search, const Saturation *saturation, Transition top,
                        Route *route) {
    Stack stack = {0};
    Context context = {0};
    top.weight = dd_keep(relations_pick(&search->relations, top.weight));
    vec_push(search->arena, &stack, top);
    path_back(saturation, search->arena, &stack, &context.path);
    vec_push(search->arena, &route->contexts, context);
}

static void take_lasso(Lasso *lasso, const Saturation *loop, Transition back, Transition head) {
    Search *search = lasso->search;
    Encoding *encoding = &search->encoding;
    Route route = {.loops = true, {DID_FAULT, .value = MODEL_CYCLE}};
    BDD values = dd_pick(encoding_forget(encoding,
                                         encoding_forget(encoding, back.weight, OF_ALL, COPY_ENTRY),
                                         OF_ALL, COPY_NOW),
                         encoding_set(encoding, OF_ALL, COPY_START));
    search->relations.starts = values;
    add_context(search, loop, back, &route);
    search->relations.starts = DD_TRUE;
    head.weight =
        dd_and(head.weight, encoding_rename(encoding, values, OF_ALL, COPY_START, COPY_NOW));
    add_context(search, &lasso->reached, head, &route);
    retell(search, &route);
}

// Returns whether it does.
static bool look_for_repeat(Lasso *lasso, const Transition *head) {
    Search *search = lasso->search;
    Encoding *encoding = &search->encoding;
    IndexVec variables = encoding_variables(encoding, OF_GLOBALS);
    vec_append(search->arena, &variables, &search->system->points.items[head->symbol].live);
    BDD is_same = encoding_equal(encoding, &variables, COPY_START, COPY_NOW);
    Automaton start =
        only(lasso, head->from - 1, head->symbol,
             dd_and(encoding_forget(encoding, head->weight, OF_ALL, COPY_ENTRY), is_same));
    Saturation loop = search_saturate(search, &lasso->product, &start, true);
    bool repeats = false;
    vec_each(index, &loop.leaving.items[head->from]) {
        Transition back = loop.automaton.transitions.items[*index];
        back.weight =
            back.symbol == head->symbol && !repeats ? dd_and(back.weight, is_same) : DD_FALSE;
        if (back.weight) {
            take_lasso(lasso, &loop, back, *head);
            repeats = true;
        }
    }
    search_close(search, &loop);
    return repeats;
}

static bool look_for_break(Lasso *lasso, uint32_t control) {
    vec_each(top, &lasso->reached.automaton.transitions) {
        if (top->symbol == lasso->broken && top->from == control) {
            Route route = {.ending = {DID_FAULT, .value = MODEL_INVARIANT}};
            add_context(lasso->search, &lasso->reached, *top, &route);
            retell(lasso->search, &route);
            return true;
        }
    }
    return false;
}

void search_formula(Search *search) {
    Lasso lasso = {search};
    const System *system = search->system;
    progress_update(search->options->progress, "checking the formula");
    build_product(&lasso);
    Transition first = view_at_start(search, 0).transitions.items[0];
    Automaton start = only(&lasso, 1, first.symbol, first.weight);
    lasso.reached = search_saturate(search, &lasso.product, &start, true);
    bool is_found = look_for_break(&lasso, 0) || look_for_break(&lasso, 1);
    vec_each(top, &lasso.reached.automaton.transitions) {
        uint32_t scope = dd_enter();
        is_found = is_found ||
                   (top->from < lasso.product.control_count && top->symbol < system->points.count &&
                    system->points.items[top->symbol].is_head && may_repeat(&lasso, top) &&
                    look_for_repeat(&lasso, top));
        dd_leave(scope);
    }
    search_close(search, &lasso.reached);
}
