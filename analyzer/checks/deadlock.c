#include "analyzer/checks/deadlock.h"

#include "analyzer/checks/links.h"
#include "analyzer/checks/lock_picture.h"
#include "analyzer/checks/readings.h"
#include "analyzer/passes/first_use.h"
#include "base/bits.h"
#include "base/map.h"
#include "base/text.h"

enum {
    LONGEST_CYCLE = 6,
    MOST_STEPS = 2000000, // Of the whole search.
    DEEPEST_ANCESTOR = 8,
    DEEPEST_ORDERING_CALLER = 3
};

typedef struct {
    const LockEdge *edges[LONGEST_CYCLE];
    const Nesting *nestings[LONGEST_CYCLE];
    uint32_t length;
    bool goes_both_ways; // Its nestings follow the links of one structure in opposite directions.
} Cycle;

typedef struct {
    Survey *survey;
    Arena *scratch;
    const LockOrder *order;
    Overlap *overlap;
    const Locksets *locksets;
    const Contexts *contexts;
    Report *report;
    const Outlines *outlines;
    Links links;
    bool *is_cyclic; // By node: whether it may lie on a cycle.
    Memo explained;  // Edges that are part of a finding,
    Memo faulty;     // and of one that is shown by default.
    uint32_t steps;
    bool has_longer_chain; // Than the longest cycle that is looked for.
} Checker;

static const LockNode *node_at(const Checker *checker, uint32_t index) {
    return &checker->order->nodes.items[index];
}

static Stage stage_of(const Nesting *nesting) {
    return (Stage){nesting->moment.visit->thread, nesting->moment.phase};
}

static bool is_gate(const Checker *checker, const Hold *left, const Hold *right) {
    bool is_same = (left->targets == right->targets &&
                    contexts_is_unique(checker->contexts, pointers_exact(left->targets))) ||
                   (left->symbol && left->symbol == right->symbol && left->symbol->is_static);
    return is_same && left->is_certain && right->is_certain &&
           !(left->is_shared && right->is_shared);
}

static bool can_coincide(const Checker *checker, const Nesting *left, const Nesting *right) {
    const Holdings *first = left->moment.held;
    const Holdings *second = right->moment.held;
    for (uint32_t i = 0; i < first->count * second->count; i++) {
        if (is_gate(checker, &first->items[i / second->count], &second->items[i % second->count])) {
            return false;
        }
    }
    return overlap_allows(checker->overlap, stage_of(left), stage_of(right));
}

static bool blocks(const Nesting *holder, const Nesting *waiter) {
    return !(holder->outer->is_shared && waiter->inner.is_shared);
}

// Taking again a lock that is held never waits for another thread.
static bool is_reentry(const Checker *checker, const Nesting *nesting) {
    const Holdings *held = nesting->moment.held;
    for (uint32_t i = 0; i < held->count; i++) {
        Hold exclusive = held->items[i];
        exclusive.is_shared = false;
        if (is_gate(checker, &exclusive, &nesting->inner)) {
            return true;
        }
    }
    return false;
}

// Picks a nesting for each edge from `position` on, such that all can stand together.
static bool choose_nestings(Checker *checker, Cycle *cycle, uint32_t position) {
    if (position == cycle->length) {
        return blocks(cycle->nestings[0], cycle->nestings[position - 1]);
    }
    vec_each(nesting, &cycle->edges[position]->nestings) {
        bool fits = checker->steps++ < MOST_STEPS && !is_reentry(checker, nesting) &&
                    (position == 0 || blocks(nesting, cycle->nestings[position - 1]));
        for (uint32_t i = 0; fits && i < position; i++) {
            fits = can_coincide(checker, cycle->nestings[i], nesting);
        }
        cycle->nestings[position] = nesting;
        if (fits && choose_nestings(checker, cycle, position + 1)) {
            return true;
        }
    }
    return false;
}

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

// Whether two locks of one kind seem to be put in order by a comparison before they are taken.
static bool is_ordered_by_comparison(const Nesting *nesting) {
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

static bool is_orderly(const Checker *checker, const Nesting *nesting) {
    return has_both_orders(nesting) ||
           (follows_structure(nesting) && !locks_two_parameters(checker->outlines, nesting));
}

// Whether one thread is through with its locks before it lets the other go on to take its own.
static bool take_turns(const Checker *checker, const Nesting *left, const Nesting *right) {
    if (left->moment.visit->has_other_callers ||
        overlap_allows(checker->overlap, stage_of(left), stage_of(left))) {
        return false;
    }
    Handshake first = left->moment.handshake;
    Handshake second = right->moment.handshake;
    return (first.announced & ~first.repeated & ~first.awaited & second.awaited &
            ~second.announced) != 0;
}

static Confidence confidence_in(const Checker *checker, const Cycle *cycle) {
    Confidence confidence = CONFIDENCE_HIGH;
    for (uint32_t i = 0; i < cycle->length; i++) {
        const Nesting *nesting = cycle->nestings[i];
        const LockEdge *edge = cycle->edges[i];
        bool is_one_kind =
            edge->from == edge->to || (nesting->outer->targets->count > 1 &&
                                       nesting->outer->targets == nesting->inner.targets);
        const Visit *visit = nesting->moment.visit;
        bool is_held =
            nesting->outer->is_certain || hold_is_taken_in(nesting->outer, visit->context->outline);
        if (visit->is_guess || !is_held || is_ordered_by_comparison(nesting) ||
            (is_one_kind && !cycle->goes_both_ways && is_orderly(checker, nesting)) ||
            take_turns(checker, nesting, cycle->nestings[(i + 1) % cycle->length])) {
            return CONFIDENCE_LOW;
        }
        if (!nesting->outer->is_certain || !node_at(checker, edge->from)->is_unique) {
            confidence = CONFIDENCE_MEDIUM;
        }
    }
    return confidence;
}

static Side waiting_side(const Checker *checker, const Nesting *nesting) {
    Arena *arena = checker->report->arena;
    Moment moment = nesting_outside_wrappers(checker->locksets, nesting);
    return side_in_full(arena, &moment, ACTION_ACQUIRE, hold_name(arena, &nesting->inner));
}

// The call that is made under the outer lock and leads to the inner is often the line to repair.
static void add_call_under_lock(const Checker *checker, const Nesting *nesting, Finding *finding) {
    Arena *arena = checker->report->arena;
    Moment call = nesting->moment;
    call.visit = visit_of_taker(call.visit, nesting->outer, &call.event);
    if (call.visit && call.event->source &&
        !finding_touches_line(finding, &call.event->source->at)) {
        vec_push(arena, &finding->others,
                 side_brief(arena, &call, ACTION_ACQUIRE, hold_name(arena, &nesting->inner)));
    }
}

static void mark_edge(Checker *checker, const LockEdge *edge, Confidence confidence) {
    memo_add(checker->scratch, &checker->explained, KEY(edge));
    if (confidence != CONFIDENCE_LOW) {
        memo_add(checker->scratch, &checker->faulty, KEY(edge));
    }
}

static const char *subject_of(const Checker *checker, const Cycle *cycle) {
    StringVec subjects = {0};
    for (uint32_t i = 0; i < cycle->length; i++) {
        const char *subject = node_at(checker, cycle->edges[i]->from)->subject;
        if (!strings_contain(&subjects, subject)) {
            vec_push(checker->scratch, &subjects, subject);
        }
    }
    vec_sort(&subjects, compare_strings);
    return strings_join(checker->scratch, &subjects, ", ");
}

static void report_cycle(Checker *checker, const Cycle *cycle) {
    Arena *arena = checker->report->arena;
    Finding finding = {RULE_DEADLOCK, .confidence = confidence_in(checker, cycle),
                       .subject = subject_of(checker, cycle)};
    bool is_one_kind = cycle->edges[0]->from == cycle->edges[0]->to;
    Text message = {.arena = arena};
    for (uint32_t i = 0; i < cycle->length; i++) {
        const Nesting *nesting = cycle->nestings[i];
        Side side = waiting_side(checker, nesting);
        vec_push(arena, &finding.sides, side);
        mark_edge(checker, cycle->edges[i], finding.confidence);
        if (is_one_kind && i > 0 && !cycle->goes_both_ways) {
            text_add(&message, ", and another thread may take the same two in the opposite order");
        } else {
            text_printf(&message, "%s`%s` locks `%s` while it holds `%s`",
                        i == 0                   ? ""
                        : i + 1 == cycle->length ? ", and "
                                                 : ", ",
                        side.thread, side.object, hold_name(arena, nesting->outer));
        }
    }
    for (uint32_t i = 0; i < cycle->length; i++) {
        add_call_under_lock(checker, cycle->nestings[i], &finding);
    }
    finding.message = text_string(&message);
    survey_add(checker->survey, finding);
}

static bool passes_through(const Cycle *cycle, uint32_t count, uint32_t node) {
    for (uint32_t i = 0; i < count; i++) {
        if (cycle->edges[i]->from == node) {
            return true;
        }
    }
    return false;
}

// Finds each cycle from its lowest node. An edge that is already to blame starts no longer cycle.
static void extend(Checker *checker, Cycle *cycle, uint32_t count, uint32_t start, uint32_t node) {
    vec_each(item, &node_at(checker, node)->edges) {
        const LockEdge *edge = *item;
        if (checker->steps++ >= MOST_STEPS || edge->to < start || edge->to == node ||
            !checker->is_cyclic[edge->to] ||
            (cycle->length > 2 && memo_find(&checker->explained, KEY(edge)))) {
            continue;
        }
        cycle->edges[count] = edge;
        if (count + 1 < cycle->length && !passes_through(cycle, count + 1, edge->to)) {
            extend(checker, cycle, count + 1, start, edge->to);
        } else if (count + 1 == cycle->length && edge->to == start &&
                   choose_nestings(checker, cycle, 0)) {
            report_cycle(checker, cycle);
        } else if (count + 1 == LONGEST_CYCLE && !passes_through(cycle, count + 1, edge->to)) {
            checker->has_longer_chain = true;
        }
    }
}

// Peels off the nodes that nothing leads to, which leaves nothing of a graph without cycles.
static bool *find_cyclic_nodes(Arena *arena, const LockOrder *order) {
    uint32_t *entering = arena_array(arena, uint32_t, order->nodes.count);
    vec_each(node, &order->nodes) {
        vec_each(edge, &node->edges) {
            entering[(*edge)->to] += (*edge)->to != (*edge)->from;
        }
    }
    bool *is_cyclic = arena_array(arena, bool, order->nodes.count);
    IndexVec peeled = {0};
    for (uint32_t i = 0; i < order->nodes.count; i++) {
        is_cyclic[i] = entering[i] > 0;
        if (!is_cyclic[i]) {
            vec_push(arena, &peeled, i);
        }
    }
    while (peeled.count && order->nodes.items) {
        const LockNode *node = &order->nodes.items[vec_pop(&peeled)];
        vec_each(edge, &node->edges) {
            if ((*edge)->to != (*edge)->from && --entering[(*edge)->to] == 0) {
                is_cyclic[(*edge)->to] = false;
                vec_push(arena, &peeled, (*edge)->to);
            }
        }
    }
    return is_cyclic;
}

// `if (depth++ == 0) lock();` and `if (!pthread_equal(owner, self)) lock();` make a lock recursive.
static bool asks_if_held(const Moment *moment) {
    const Outline *outline = moment->visit->context->outline;
    const Term *subject = test_on_entry(outline, moment->event->block).subject;
    subject = subject && term_addend(subject) ? subject->left : subject;
    if (!subject || outline_has_role(outline, ROLE_UNLOCK)) {
        return false;
    }
    bool counts = false;
    vec_each(event, &outline->events) {
        counts |=
            event_step(*event) && subject->kind == TERM_LOAD && (*event)->address == subject->left;
    }
    return counts || subject->kind == TERM_OPAQUE;
}

static void check_relocking(Checker *checker, const LockEdge *edge, const Nesting *nesting) {
    const Hold *outer = nesting->outer;
    const Moment *moment = &nesting->moment;
    Hold certain = *outer;
    certain.is_certain = true;
    bool is_same = is_gate(checker, &certain, &nesting->inner) ||
                   (outer->symbol && outer->symbol == nesting->inner.symbol && outer->is_certain &&
                    outer->taken != moment->event && blocks(nesting, nesting));
    if (!is_same || locksets_may_be_recursive(checker->locksets,
                                              (Point){moment->visit->context, moment->event})) {
        return;
    }
    Arena *arena = checker->report->arena;
    Side side = waiting_side(checker, nesting);
    bool is_sure = outer->is_certain && !moment->visit->is_guess && !asks_if_held(moment);
    Finding finding = {
        RULE_DEADLOCK,
        .confidence = is_sure ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW,
        .subject = node_at(checker, edge->from)->subject,
        .message = arena_printf(arena, "`%s` locks `%s`, which it %s", side.thread, side.object,
                                is_sure ? "already holds" : "may already hold"),
    };
    vec_push(arena, &finding.sides, side);
    add_call_under_lock(checker, nesting, &finding);
    mark_edge(checker, edge, finding.confidence);
    survey_add(checker->survey, finding);
}

// One thread locks a node and then its child, and another a node and then its parent.
static void check_directions(Checker *checker, const LockEdge *edge) {
    vec_each(down, &edge->nestings) {
        for (const Nesting *up = edge->nestings.items; up < down; up++) {
            if (links_are_opposite(&checker->links, down, up) && blocks(down, up) &&
                blocks(up, down) && can_coincide(checker, down, up)) {
                report_cycle(checker, &(Cycle){{edge, edge}, {down, up}, 2, true});
                return;
            }
        }
    }
}

// An edge from a node to itself is one lock taken twice, or two locks of one kind.
static void check_self_edge(Checker *checker, const LockEdge *edge) {
    vec_each(nesting, &edge->nestings) {
        check_relocking(checker, edge, nesting);
    }
    Cycle cycle = {{edge, edge}, .length = 2};
    if (!node_at(checker, edge->from)->is_unique && choose_nestings(checker, &cycle, 0)) {
        report_cycle(checker, &cycle);
        check_directions(checker, edge);
    }
}

// A thread starts with the mask of its parent.
static bool may_mask_signals(const Checker *checker, const Thread *thread) {
    const uint64_t *maskers = checker->order->maskers;
    for (int depth = 0; thread && depth < DEEPEST_ANCESTOR; depth++) {
        if (bits_has(maskers, thread->index)) {
            return true;
        }
        if (thread->kind != THREAD_SPAWNED) {
            return false;
        }
        thread = overlap_parent(checker->overlap, thread);
    }
    return checker->order->masks_signals;
}

static void check_handler(Checker *checker, const LockNode *node, const Nesting *handler) {
    const Moment *moment = &handler->moment;
    if (event_has_trait(moment->event, TRAIT_MAY_FAIL) ||
        locksets_may_be_recursive(checker->locksets,
                                  (Point){moment->visit->context, moment->event})) {
        return;
    }
    vec_each(other, &node->acquisitions) {
        if (!overlap_allows(checker->overlap, stage_of(handler), stage_of(other))) {
            continue;
        }
        Arena *arena = checker->report->arena;
        bool is_doubtful = may_mask_signals(checker, other->moment.visit->thread) ||
                           !node->is_unique || moment->visit->is_guess;
        Finding finding = {RULE_DEADLOCK,
                           .confidence = is_doubtful ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM,
                           .subject = node->subject};
        vec_push(arena, &finding.sides, waiting_side(checker, handler));
        vec_push(arena, &finding.others, waiting_side(checker, other));
        Side entry = finding.sides.items[0];
        if (entry.path.count > 1) {
            // The repair belongs in the handler, however deep below it the lock is taken.
            entry.at = vec_last(&entry.path).at;
            entry.path = (FrameVec){0};
            vec_push(arena, &finding.others, entry);
        }
        finding.message = arena_printf(
            arena, "the signal handler `%s` locks `%s`, which `%s` may hold when it is interrupted",
            finding.sides.items[0].thread, finding.sides.items[0].object,
            finding.others.items[0].thread);
        survey_add(checker->survey, finding);
        if (!is_doubtful) {
            return;
        }
    }
}

static const Hold *find_abandoned(const Checker *checker, const LockNode *node,
                                  const Thread *thread) {
    const Holdings *held = locksets_on_return(checker->locksets, thread->entries.items[0]);
    for (uint32_t i = 0; held && i < held->count; i++) {
        const Hold *hold = &held->items[i];
        if (!hold->is_release && !hold->is_shared &&
            pointers_exact(hold->targets) == node->target) {
            return hold;
        }
    }
    return NULL;
}

// A thread that ends with a lock blocks all who want it later.
static void check_ending(Checker *checker, const LockNode *node, const Nesting *taker) {
    const Thread *thread = taker->moment.visit->thread;
    const Hold *hold = find_abandoned(checker, node, thread);
    for (uint32_t i = 0; hold && i < node->acquisitions.count; i++) {
        const Nesting *waiter = &node->acquisitions.items[i];
        bool is_later = bits_has(phase_threads(waiter->moment.phase, PHASE_STARTED), thread->index);
        if (event_has_trait(waiter->moment.event, TRAIT_MAY_FAIL) ||
            !(is_later || overlap_allows(checker->overlap, stage_of(taker), stage_of(waiter)))) {
            continue;
        }
        Arena *arena = checker->report->arena;
        // If the waiter may well come first, what is sure is only the leak, which is `lock-misuse`.
        bool is_after =
            bits_has(phase_threads(waiter->moment.phase, PHASE_JOINED), thread->index) ||
            bits_has(phase_threads(waiter->moment.phase, PHASE_DRAINED), thread->index);
        Finding finding = {RULE_DEADLOCK,
                           .confidence =
                               hold->is_certain && is_after ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW,
                           .subject = node->subject};
        Side ended = side_in_full(arena, &taker->moment, ACTION_END, NULL);
        vec_push(arena, &ended.held, (HeldLock){arena_strdup(arena, node->name), ended.at});
        vec_push(arena, &finding.sides, waiting_side(checker, waiter));
        vec_push(arena, &finding.sides, ended);
        finding.message = arena_printf(arena, "`%s` locks `%s`, which `%s` %s without unlocking",
                                       finding.sides.items[0].thread, node->name, ended.thread,
                                       hold->is_certain ? "ends" : "may end");
        survey_add(checker->survey, finding);
        if (is_after) {
            return;
        }
    }
}

static void check_node(Checker *checker, const LockNode *node) {
    vec_each(edge, &node->edges) {
        if ((*edge)->to == (*edge)->from) {
            check_self_edge(checker, *edge);
        }
    }
    vec_each(acquisition, &node->acquisitions) {
        ThreadKind kind = acquisition->moment.visit->thread->kind;
        if (kind == THREAD_HANDLER) {
            check_handler(checker, node, acquisition);
        } else if (kind == THREAD_SPAWNED && node->is_unique) {
            check_ending(checker, node, acquisition);
        }
    }
}

void check_deadlocks(Survey *survey) {
    const Analysis *analysis = survey->analysis;
    const LockOrder *order = analysis->lock_order;
    Report *report = survey->report;
    Checker checker = {survey,           arena_create(),     order,  analysis->overlap,
                       survey->locksets, analysis->contexts, report, analysis->outlines};
    checker.links = (Links){checker.scratch, analysis->contexts};
    checker.is_cyclic = find_cyclic_nodes(checker.scratch, order);
    vec_each(node, &order->nodes) {
        check_node(&checker, node);
    }
    for (uint32_t length = 2; length <= LONGEST_CYCLE; length++) {
        for (uint32_t start = 0; start < order->nodes.count; start++) {
            if (checker.is_cyclic[start]) {
                extend(&checker, &(Cycle){.length = length}, 0, start, start);
            }
        }
    }
    if (checker.steps >= MOST_STEPS) {
        report_notice(
            report, NOTICE_WARNING, NULL,
            "the search for lock cycles stopped after %d steps; shorter cycles came first",
            MOST_STEPS);
    }
    if (checker.has_longer_chain) {
        report_notice(report, NOTICE_NOTE, NULL, "cycles of more than %d locks were not looked for",
                      LONGEST_CYCLE);
    }
    lock_picture_add(survey, &checker.faulty);
    arena_destroy(checker.scratch);
}
