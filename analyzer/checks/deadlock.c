// The rule `deadlock`, for threads that can wait for each other's locks in a cycle. A thread that
// takes a lock which it holds is the shortest such cycle.
//
// Invariant: the threads of a cycle can all overlap, and no two of them hold a common gate lock.
#include "analyzer/checks/links.h"
#include "analyzer/checks/lock_picture.h"
#include "analyzer/checks/lock_sorting.h"
#include "analyzer/checks/rules.h"
#include "analyzer/checks/stranded_locks.h"
#include "analyzer/passes/branches.h"
#include "base/text.h"

enum {
    LONGEST_CYCLE = 6,
    MOST_STEPS = 2000000 // Of the whole search.
};

typedef struct {
    const LockEdge *edges[LONGEST_CYCLE];
    const Nesting *nestings[LONGEST_CYCLE];
    uint32_t length;
    bool goes_both_ways; // Its nestings follow the links of one structure in opposite directions.
} Cycle;

typedef struct {
    Survey *survey;
    const LockOrder *order;
    Overlap *overlap;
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

static bool is_gate(const Checker *checker, const Hold *left, const Hold *right) {
    bool is_same =
        (left->targets == right->targets &&
         contexts_is_unique(checker->survey->analysis->contexts, pointers_exact(left->targets))) ||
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
    return overlap_allows(checker->overlap, moment_stage(&left->moment),
                          moment_stage(&right->moment));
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

// Whether one thread is through with its locks before it lets the other go on to take its own.
static bool take_turns(const Checker *checker, const Nesting *left, const Nesting *right) {
    if (left->moment.visit->has_other_callers ||
        overlap_allows(checker->overlap, moment_stage(&left->moment),
                       moment_stage(&left->moment))) {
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
        if (visit->is_guess || !is_held || nesting_is_sorted(nesting) ||
            (is_one_kind && !cycle->goes_both_ways &&
             nesting_is_orderly(checker->survey->analysis->outlines, nesting)) ||
            take_turns(checker, nesting, cycle->nestings[(i + 1) % cycle->length])) {
            return CONFIDENCE_LOW;
        }
        if (!nesting->outer->is_certain || !node_at(checker, edge->from)->is_unique) {
            confidence = CONFIDENCE_MEDIUM;
        }
    }
    return confidence;
}

// The call that is made under the outer lock and leads to the inner is often the line to repair.
static void add_call_under_lock(const Checker *checker, const Nesting *nesting, Finding *finding) {
    Arena *arena = checker->survey->report->arena;
    Moment call = nesting->moment;
    call.visit = visit_of_taker(call.visit, nesting->outer, &call.event);
    if (call.visit && call.event->source &&
        !finding_touches_line(finding, &call.event->source->at)) {
        vec_push(arena, &finding->others,
                 side_brief(arena, &call, ACTION_ACQUIRE, hold_name(arena, &nesting->inner)));
    }
}

static void mark_edge(Checker *checker, const LockEdge *edge, Confidence confidence) {
    memo_add(checker->survey->arena, &checker->explained, KEY(edge));
    if (confidence != CONFIDENCE_LOW) {
        memo_add(checker->survey->arena, &checker->faulty, KEY(edge));
    }
}

static const char *subject_of(const Checker *checker, const Cycle *cycle) {
    StringVec subjects = {0};
    for (uint32_t i = 0; i < cycle->length; i++) {
        const char *subject = node_at(checker, cycle->edges[i]->from)->subject;
        if (!strings_contain(&subjects, subject)) {
            vec_push(checker->survey->arena, &subjects, subject);
        }
    }
    vec_sort(&subjects, compare_strings);
    return strings_join(checker->survey->arena, &subjects, ", ");
}

static void report_cycle(Checker *checker, const Cycle *cycle) {
    Arena *arena = checker->survey->report->arena;
    Finding finding = {RULE_DEADLOCK, .confidence = confidence_in(checker, cycle),
                       .subject = subject_of(checker, cycle)};
    bool is_one_kind = cycle->edges[0]->from == cycle->edges[0]->to;
    Text message = {.arena = arena};
    for (uint32_t i = 0; i < cycle->length; i++) {
        const Nesting *nesting = cycle->nestings[i];
        Side side = side_of_nesting(checker->survey, nesting);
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
    if (!is_same || locksets_may_be_recursive(checker->survey->locksets,
                                              (Point){moment->visit->context, moment->event})) {
        return;
    }
    Arena *arena = checker->survey->report->arena;
    Side side = side_of_nesting(checker->survey, nesting);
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

static void check_node(Checker *checker, const LockNode *node) {
    vec_each(edge, &node->edges) {
        if ((*edge)->to == (*edge)->from) {
            check_self_edge(checker, *edge);
        }
    }
    check_stranded_lock(checker->survey, node);
}

void check_deadlocks(Survey *survey) {
    const Analysis *analysis = survey->analysis;
    const LockOrder *order = analysis->lock_order;
    Report *report = survey->report;
    Checker checker = {survey,
                       order,
                       analysis->overlap,
                       {survey->arena, analysis->contexts},
                       find_cyclic_nodes(survey->arena, order)};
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
}
