// What a turn has come to, and the route there through all the contexts before it.
#include "base/hash.h"
#include "mc/pushdown/search.h"

enum {
    MOST_FAULTS = 40,
};

void stand_at(Search *search, Stack *stack, const Transition *top, BDD weight) {
    vec_push(search->arena, stack, *top);
    vec_last(stack).weight = dd_keep(relations_pick(&search->relations, weight));
}

// Where the thread may have stood when its turn ended with these shared values.
static void find_stand(Search *search, const Turn *turn, Stack *stack, BDD shared) {
    if (stack->count) {
        Weight *top = &vec_last(stack).weight;
        *top =
            dd_keep(dd_and(encoding_forget(&search->encoding, *top, OF_SHARED, COPY_NOW), shared));
        return;
    }
    vec_each(top, &turn->saturation.automaton.transitions) {
        BDD weight = transition_is_stop(search->system, top) && !stack->count
                         ? dd_and(dd_and(top->weight, shared), search->relations.starts)
                         : DD_FALSE;
        if (weight) {
            stand_at(search, stack, top, weight);
        }
    }
}

// Returns the shared values at the start of the turn.
static BDD trace_turn(Search *search, const Turn *turn, Stack *stack, Route *route) {
    Encoding *encoding = &search->encoding;
    Context context = {turn->strand};
    path_back(&turn->saturation, search->arena, stack, &context.path);
    vec_push(search->arena, &route->contexts, context);
    vec_last(stack).symbol -= search->system->points.count;
    return encoding_shared_part(encoding, vec_last(stack).weight);
}

void tracer_follow(Tracer *tracer, BDD starts, ModelEvent ending) {
    Search *search = tracer->search;
    const Turn *turn = tracer->turn;
    uint32_t count = search->result->faults.count;
    Route route = {.ending = ending};
    if (!tracer->again.tuple) {
        tracer->again = turn_take(search, turn->tuple, turn->strand, true);
    }
    search->encoding.strand = turn->strand;
    search->relations.starts = starts;
    BDD shared = trace_turn(search, &tracer->again, &tracer->stacks[turn->strand], &route);
    for (const Tuple *tuple = turn->tuple; tuple->parent; tuple = tuple->parent) {
        Turn earlier = turn_take(search, tuple->parent, tuple->strand, true);
        search->relations.starts = tuple->group;
        find_stand(search, &earlier, &tracer->stacks[tuple->strand], shared);
        shared = trace_turn(search, &earlier, &tracer->stacks[tuple->strand], &route);
        search_close(search, &earlier.saturation);
    }
    search->relations.starts = DD_TRUE;
    search->encoding.strand = turn->strand;
    retell(search, &route);
    for (const Tuple *tuple = turn->tuple; !count && search->result->faults.count && tuple;
         tuple = tuple->parent) {
        search->tuples.items[tuple->number]->leads_to_fault = true;
    }
    for (uint32_t strand = 0; strand < MOST_STRANDS; strand++) {
        tracer->stacks[strand] = (Stack){0};
    }
}

static void take_limit(Search *search, const Move *move) {
    const System *system = search->system;
    Location at =
        move->lines.count ? vec_last(&move->lines) : system->model.sites.items[move->site].at;
    vec_push(search->arena, &search->result->limits, (Limit){at, move->limit});
}

static void take_ending(Tracer *tracer, const Transition *top) {
    Search *search = tracer->search;
    const Move *move = &search->system->moves.items[top->symbol - symbol_ending(search->system, 0)];
    uint64_t key = move->kind == MOVE_WISH            ? move->wish
                   : move->kind == MOVE_LIMIT         ? hash_string(move->limit, move->site)
                   : move->fault->kind == EXPR_NUMBER ? pair_key(move->site, move->fault->id)
                                                      : move->site;
    if (int_map_get(&search->known_endings, key, NULL)) {
        return;
    }
    int_map_put(search->arena, &search->known_endings, key, true);
    if (move->kind == MOVE_WISH) {
        experience_add_room(search->relations.experience, move->wish);
        search->has_wishes = true;
    } else if (move->kind == MOVE_LIMIT) {
        take_limit(search, move);
    } else if (search->result->faults.count < MOST_FAULTS) {
        stand_at(search, &tracer->stacks[tracer->turn->strand], top, top->weight);
        tracer_follow(tracer, DD_TRUE, (ModelEvent){0});
    }
}

void faults_take(Search *search, const Turn *turn) {
    Tracer tracer = {search, turn};
    vec_each(top, &turn->saturation.automaton.transitions) {
        if (top->symbol != NO_SYMBOL && top->symbol >= symbol_ending(search->system, 0)) {
            take_ending(&tracer, top);
        }
    }
    deadlocks_take(&tracer);
    search->encoding.strand = turn->strand;
    if (tracer.again.tuple) {
        search_close(search, &tracer.again.saturation);
    }
}
