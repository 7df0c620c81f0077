// Deadlocks at the end of a turn. They need no splitting: the other threads' stacks are looked up
// by the shared values at the turn's start.
#include "mc/pushdown/search.h"

enum {
    MOST_DEADLOCKS = 3
};

// Where the transition's thread can't go on, by the shared values at the start of the turn and now.
static BDD stuck_at(Tracer *tracer, uint32_t strand, const Transition *top) {
    Search *search = tracer->search;
    const Point *point =
        transition_is_stop(search->system, top) ? &search->system->points.items[top->symbol] : NULL;
    if (!point || (!point->may_block && top->symbol != search->system->strands.items[strand].end)) {
        return DD_FALSE;
    }
    search->encoding.strand = strand;
    BDD weight = strand == tracer->turn->strand ? top->weight
                                                : encoding_rename(&search->encoding, top->weight,
                                                                  OF_SHARED, COPY_NOW, COPY_START);
    return dd_without(weight, relations_enabled(&search->relations, top->symbol));
}

static const Automaton *view_of(const Tracer *tracer, uint32_t strand) {
    return strand == tracer->turn->strand ? &tracer->turn->saturation.automaton
                                          : &tracer->turn->tuple->views[strand];
}

static bool is_waiting(const Search *search, const Transition *top) {
    return search->system->points.items[top->symbol].awaits != 0;
}

// A thread that has ended, or was never started, is stuck but does not wait.
static BDD find_deadlocks(Tracer *tracer) {
    Encoding *encoding = &tracer->search->encoding;
    uint32_t count = tracer->search->system->strands.count;
    BDD all_stuck = DD_TRUE;
    BDD some_wait = DD_FALSE;
    for (uint32_t i = 0; all_stuck && i < count; i++) {
        uint32_t strand = (tracer->turn->strand + i) % count;
        BDD stuck = DD_FALSE;
        vec_each(top, &view_of(tracer, strand)->transitions) {
            BDD own = dd_and(stuck_at(tracer, strand, top), all_stuck);
            if (own) {
                own = encoding_shared_part(encoding, own);
                stuck = dd_or(stuck, own);
                some_wait = is_waiting(tracer->search, top) ? dd_or(some_wait, own) : some_wait;
            }
        }
        all_stuck = stuck;
    }
    return dd_and(all_stuck, some_wait);
}

static BDD pick_values(Encoding *encoding, BDD values) {
    return dd_pick(values, dd_and(encoding_set(encoding, OF_SHARED, COPY_START),
                                  encoding_set(encoding, OF_SHARED, COPY_NOW)));
}

static void take_standstill(Tracer *tracer) {
    Search *search = tracer->search;
    BDD deadlocks = find_deadlocks(tracer);
    if (!deadlocks) {
        return;
    }
    BDD one = pick_values(&search->encoding, deadlocks);
    for (uint32_t i = 0; i < 2 * search->system->strands.count; i++) {
        uint32_t strand = i / 2;
        vec_each(top, &view_of(tracer, strand)->transitions) {
            BDD weight = tracer->stacks[strand].count ? DD_FALSE
                                                      : dd_and(stuck_at(tracer, strand, top), one);
            if (weight && (i % 2 || is_waiting(search, top))) {
                stand_at(search, &tracer->stacks[strand], top, weight);
            }
        }
    }
    tracer_follow(tracer, encoding_forget(&search->encoding, one, OF_SHARED, COPY_NOW),
                  (ModelEvent){DID_FAULT, .value = MODEL_DEADLOCK});
}

static BDD kept_by(Tracer *tracer, uint32_t strand, const Transition *top, uint32_t keeper) {
    System *system = tracer->search->system;
    Exprs *exprs = &system->exprs;
    const Point *point =
        transition_is_stop(system, top) ? &system->points.items[top->symbol] : NULL;
    const Expr *keeps = expr_number(exprs, 0);
    if (point && point->keeper && domain_has(system_domain(system, point->keeper), keeper + 1)) {
        keeps = expr_is(exprs, point->keeper, keeper + 1);
    }
    if (point && point->readers && !expr_is_number(point->readers, 0)) {
        const Expr *bit = expr_operate(exprs, OPERATOR_AND, WIDEST, point->readers,
                                       expr_number(exprs, (int64_t)1 << keeper));
        keeps = expr_or(exprs, keeps, expr_truth(exprs, bit));
    }
    if (expr_is_number(keeps, 0)) {
        return DD_FALSE;
    }
    BDD stuck = stuck_at(tracer, strand, top);
    return stuck ? dd_and(stuck, relations_condition(&tracer->search->relations, keeps)) : DD_FALSE;
}

// Threads that wait for each other in a ring, beside which others may run on.
typedef struct {
    Tracer *tracer;
    uint32_t count;
    BDD waits[MOST_STRANDS][MOST_STRANDS];
    uint32_t members[MOST_STRANDS], length;
} Ring;

// The first member is the turn's own thread, since any other ring was there before.
static BDD close_ring(Ring *ring, BDD values, uint32_t used) {
    uint32_t last = ring->members[ring->length - 1];
    BDD closed = dd_and(values, ring->waits[last][ring->members[0]]);
    for (uint32_t next = 0; !closed && next < ring->count; next++) {
        BDD more = used >> next & 1 ? DD_FALSE : dd_and(values, ring->waits[last][next]);
        if (more) {
            ring->members[ring->length++] = next;
            closed = close_ring(ring, more, used | 1U << next);
            ring->length -= !closed;
        }
    }
    return closed;
}

static BDD find_ring(Ring *ring) {
    Tracer *tracer = ring->tracer;
    bool is_kept = false;
    for (uint32_t i = 0; i < ring->count * ring->count && (is_kept || i < ring->count); i++) {
        uint32_t strand = (tracer->turn->strand + i / ring->count) % ring->count;
        BDD *waits = &ring->waits[strand][i % ring->count];
        vec_each(top, &view_of(tracer, strand)->transitions) {
            BDD own = kept_by(tracer, strand, top, i % ring->count);
            *waits =
                own ? dd_or(*waits, encoding_shared_part(&tracer->search->encoding, own)) : *waits;
        }
        is_kept |= *waits != DD_FALSE;
    }
    return close_ring(ring, DD_TRUE, 1U << tracer->turn->strand);
}

static bool take_ring(Tracer *tracer) {
    Search *search = tracer->search;
    Ring ring = {tracer, search->system->strands.count, .members = {tracer->turn->strand}, 1};
    BDD values = find_ring(&ring);
    if (!values) {
        return false;
    }
    BDD one = pick_values(&search->encoding, values);
    ModelEvent ending = {DID_FAULT, .value = MODEL_DEADLOCK};
    for (uint32_t i = 0; i < ring.length; i++) {
        uint32_t strand = ring.members[i];
        vec_each(top, &view_of(tracer, strand)->transitions) {
            BDD weight =
                tracer->stacks[strand].count
                    ? DD_FALSE
                    : dd_and(kept_by(tracer, strand, top, ring.members[(i + 1) % ring.length]),
                             one);
            if (weight) {
                const Point *point = &search->system->points.items[top->symbol];
                stand_at(search, &tracer->stacks[strand], top, weight);
                ending = point->awaits == AWAIT_JOIN
                             ? ending
                             : (ModelEvent){DID_FAULT, strand, point->site, MODEL_DEADLOCK};
            }
        }
    }
    tracer_follow(tracer, encoding_forget(&search->encoding, one, OF_SHARED, COPY_NOW), ending);
    return true;
}

void deadlocks_take(Tracer *tracer) {
    Search *search = tracer->search;
    uint32_t count = search->result->faults.count;
    if (search->deadlocks < MOST_DEADLOCKS && !take_ring(tracer)) {
        take_standstill(tracer);
    }
    search->deadlocks += search->result->faults.count > count;
}
