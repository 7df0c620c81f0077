// One search of one system, and the parts that it is made of.
#pragma once

#include "mc/pushdown/checker.h"
#include "mc/pushdown/claim.h"
#include "mc/pushdown/paths.h"
#include "mc/pushdown/relations.h"

// A set of configurations of the whole program: those whose shared values each view accepts, with
// its own thread's stack.
typedef struct Tuple {
    const struct Tuple *parent;
    uint32_t strand; // That ran last, or NOWHERE.
    uint32_t number, depth;
    BDD group; // The values at the start of that context which it stands for.
    Automaton *views;
    bool leads_to_fault;
} Tuple;

// One thread's turn after a tuple.
typedef struct {
    const Tuple *tuple;
    uint32_t strand;
    Saturation saturation;
} Turn;

typedef struct {
    uint32_t strand;
    Path path; // From the last step to the first.
} Context;

typedef Vec(Context) ContextVec; // From the last to the first.

typedef struct {
    Arena *arena;
    System *system;
    const PushdownOptions *options;
    const Claim *claim; // May be NULL.
    PushdownResult *result;
    Encoding encoding;
    Relations relations;
    Weights weights;
    Pushdown pushdown;
    Vec(Tuple *) tuples;
    IntMap known_tuples, known_endings;
    BDD has_not_moved; // The shared values are those of the start; 0 until it is needed.
    BDD order;         // Likewise; for lazy splitting.
    Automaton start;   // Of the latest turn.
    uint32_t drawn_size;
    unsigned deadlocks;
    bool has_wishes;
    Vec(Arena *) scratches; // For the caller to destroy, if the search is abandoned.
} Search;

// Whether a run has broken a guess, so that the search must start again with a larger system.
static inline bool search_is_too_small(const Search *search) {
    return search->relations.has_breaches || search->has_wishes;
}

// A symbol is a point, a stop at which a turn begins, or a move that has ended a path.
static inline uint32_t symbol_resuming(const System *system, uint32_t point) {
    return system->points.count + point;
}

static inline uint32_t symbol_ending(const System *system, uint32_t move) {
    return 2 * system->points.count + move;
}

// rules.c
// Each move as a rule with one control state, whose meaning is the move's number.
void search_add_rules(Search *search);
// Saturations must be closed in the reverse of this order.
Saturation search_saturate(Search *search, const Pushdown *pushdown, const Automaton *start,
                           bool keeps_history);
void search_close(Search *search, Saturation *saturation);

// contexts.c
void search_contexts(Search *search);
Turn turn_take(Search *search, const Tuple *tuple, uint32_t strand, bool keeps_history);
Automaton view_at_start(Search *search, uint32_t strand);

static inline bool transition_is_stop(const System *system, const Transition *transition) {
    return !transition->from && transition->symbol < system->points.count &&
           system->points.items[transition->symbol].is_stop;
}

// split.c
// Adds the tuples that hold what can follow the turn.
void split_turn(Search *search, const Turn *turn);

// faults.c
// The history of the turn is only worked out once a fault needs it.
typedef struct {
    Search *search;
    const Turn *turn;
    Turn again;
    Stack stacks[MOST_STRANDS]; // Empty while any will do.
} Tracer;

void faults_take(Search *search, const Turn *turn);
// Puts one way of the weight on the stack.
void stand_at(Search *search, Stack *stack, const Transition *top, BDD weight);
// Retells a route to the tracer's stacks, from those `starts` of its turn, and empties them.
void tracer_follow(Tracer *tracer, BDD starts, ModelEvent ending);

// deadlocks.c
void deadlocks_take(Tracer *tracer);

// lasso.c
void search_formula(Search *search);

// retelling.c
typedef struct {
    ContextVec contexts;
    bool loops;        // The first of those repeats for ever.
    ModelEvent ending; // A fault that no move tells, of a strand; its `did` is else 0.
} Route;

// Adds the route's fault to the result, unless a comment hides it.
void retell(Search *search, const Route *route);

// pictures.c
Graph picture_of_automaton(Search *search, const Turn *turn);
Graph picture_of_contexts(Search *search);
