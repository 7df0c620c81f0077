#include "analyzer/checks/lock_sorting.h"

enum {
    DEEPEST_ORDERING_CALLER = 3
};

// `a < b`, `a->id < b->id`: two values that are found in the same way from different starts.
static bool are_counterparts(const Term *left, const Term *right) {
    if (left->kind == TERM_CONSTANT || right->kind == TERM_CONSTANT || term_is_counter(left) ||
        term_is_counter(right)) {
        return false;
    }
    if (left->kind == TERM_LOAD && right->kind == TERM_LOAD) {
        return left->left->field == right->left->field ||
               term_root(left->left) == term_root(right->left);
    }
    return left->kind != TERM_LOAD && right->kind != TERM_LOAD;
}

// Whether one block takes the lock `first`, and later the lock `second`.
static bool takes_in_order(const Outline *outline, const Symbol *first, const Symbol *second) {
    const Event *earlier = NULL;
    vec_each(event, &outline->events) {
        const Symbol *lock = (*event)->kind == EVENT_ACQUIRE ? (*event)->address->symbol : NULL;
        if (lock == second && earlier && earlier->block == (*event)->block) {
            return true;
        }
        earlier = lock == first ? *event : earlier;
    }
    return false;
}

// A function that takes two of its parameters, always in the same order, does not sort them.
static bool has_fixed_order(const Nesting *nesting) {
    const Outline *outline = nesting->moment.visit->context->outline;
    const Symbol *outer = nesting->outer->symbol;
    const Symbol *inner = nesting->inner.symbol;
    return outer && inner && symbol_base(outer)->kind == SYMBOL_PARAMETER &&
           symbol_base(inner)->kind == SYMBOL_PARAMETER && takes_in_order(outline, outer, inner) &&
           !takes_in_order(outline, inner, outer);
}

static bool is_named(const Hold *hold) {
    return hold->symbol && hold->symbol->is_static;
}

bool nesting_is_sorted(const Nesting *nesting) {
    const Hold *outer = nesting->outer;
    if (outer->field != nesting->inner.field || (is_named(outer) && is_named(&nesting->inner))) {
        return false;
    }
    const Visit *visit = nesting->moment.visit;
    visit = has_fixed_order(nesting) ? visit->caller : visit;
    for (int depth = 0; visit && depth < DEEPEST_ORDERING_CALLER; depth++, visit = visit->caller) {
        vec_each(term, &visit->context->outline->terms) {
            if ((*term)->kind == TERM_OPERATION && (*term)->operation >= OPERATOR_LESS &&
                (*term)->operation <= OPERATOR_GREATER_EQUAL &&
                are_counterparts((*term)->left, (*term)->right)) {
                return true;
            }
        }
    }
    return false;
}

static const Term *owner_of(const Hold *hold) {
    const Event *taken = hold->taken;
    const Term *lock = taken->kind != EVENT_CALL ? taken->address
                       : taken->arguments.count  ? taken->arguments.items[0]
                                                 : NULL;
    return lock ? term_root(lock) : NULL;
}

// `from = find(a); to = find(b);`
static bool are_looked_up_alike(const Nesting *nesting) {
    const Term *outer = owner_of(nesting->outer);
    const Term *inner = owner_of(&nesting->inner);
    if (!outer || !inner || outer->kind != TERM_RESULT || inner->kind != TERM_RESULT ||
        outer->producer->address != inner->producer->address) {
        return false;
    }
    vec_each(argument, &inner->producer->arguments) {
        if (symbol_mentions((*argument)->symbol, outer->symbol)) {
            return false;
        }
    }
    return true;
}

// A function holds the lock of one parameter, and a callee takes that of another.
static bool locks_two_parameters(const Outlines *outlines, const Nesting *nesting) {
    const Event *event = nesting->moment.event;
    const Visit *taker = visit_of_taker(nesting->moment.visit, nesting->outer, &event);
    const Symbol *inner = nesting->inner.symbol;
    for (const Visit *visit = nesting->moment.visit; taker && visit != taker;
         visit = visit->caller) {
        inner = symbol_at_call(outlines, visit->call, inner);
    }
    const Term *outer = owner_of(nesting->outer);
    return taker && outer && inner && outer->kind == TERM_PARAMETER &&
           symbol_base(inner)->kind == SYMBOL_PARAMETER && symbol_base(inner) != outer->symbol;
}

// `if (id % 2)` takes left and then right, and otherwise right and then left; or a test swaps them.
static bool has_both_orders(const Nesting *nesting) {
    const Outline *outline = nesting->moment.visit->context->outline;
    const Symbol *outer = nesting->outer->symbol;
    const Event *taken = nesting->outer->taken;
    if (outer && nesting->inner.symbol && takes_in_order(outline, nesting->inner.symbol, outer)) {
        return true;
    }
    const Term *first = taken->kind == EVENT_ACQUIRE ? taken->address->right : NULL;
    const Term *second = nesting->moment.event->address->right;
    return first && second && first != second && first->inputs.count == 2 &&
           second->inputs.count == 2 && first->inputs.items[0] == second->inputs.items[1] &&
           first->inputs.items[1] == second->inputs.items[0];
}

// Hand-over-hand locking follows the links of a structure, and a sweep follows an array.
static bool follows_structure(const Nesting *nesting) {
    const Symbol *outer = symbol_base(nesting->outer->symbol);
    const Symbol *inner = symbol_base(nesting->inner.symbol);
    if (!outer || !inner || outer == inner || nesting->outer->taken == nesting->moment.event) {
        return true;
    }
    if (outer->kind == SYMBOL_ELEMENT && inner->kind == SYMBOL_ELEMENT) {
        const Symbol *next = inner->right;
        return next->kind == SYMBOL_OPERATION && next->number == OPERATOR_ADD &&
               next->left == outer->right;
    }
    return symbol_mentions(inner, outer) || symbol_mentions(outer, inner) ||
           (outer->kind == SYMBOL_LOCAL && inner->kind == SYMBOL_LOCAL &&
            !are_looked_up_alike(nesting));
}

bool nesting_is_orderly(const Outlines *outlines, const Nesting *nesting) {
    return has_both_orders(nesting) ||
           (follows_structure(nesting) && !locks_two_parameters(outlines, nesting));
}
